package wording

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ulika/templates"
)

func catalogue() []sampler {
	return []sampler{
		Alert, AlertBrief, Over, Recovered, Storm, StormRest, AlertUnstable, AlertPromise, AlertCommand, AlertLedger,
		AlertLines, AlertSettings, AlertDataFolder, AlertReplies, AlertUnheard, AlertOutage, OutageOver, Reached, AlertStuck,
		AlertLost,
		AlertNowhere, AlertGone, AlertRecords, AlertLogin, AlertLoop,
		Happened, Run, TodayWords, FaultTimer, FaultJob, FaultNoBot, AskFacts, TakenFacts, ItemFacts, Mark, Closed,
		InTrouble, Aftermath, AgentState, When,
		Agent, HalfWay, AlertWaits, AlertCutOff, CutOffOver, StopInForce, StopTaken, StopLifted, StopHolds, NotStopped,
		Denied, Tokens, AlertTokens, AlertCommits, Request, AgentReply, AgentSaw,
		PutFirst, PutOff, BadTime, PromiseEnded, List, ListEmpty, Week, WeekCounts, WeekDecided, AlreadyTold,
		LoginOver, Watch, WatchOver, Certificate, CertificateOver, CertificateFix, Away, AwayWhen, Return,
		Morning, Midday, Evening, Status, Continued, Reacted, NotActedOn, Gap, Commands,
		WordA, WordB, WordUndo, WordDone, WordDrop, WordMore, WordStatus, Task, Moves, Promise, RedItem, NothingOpen,
		Question, Options, OptionsAgain, Terms, OpenQuestion, Hands, NotShown, Broken, Fell, KeptOnWord, Withdrawn,
		Defaulted, Relayed, Elsewhere,
		CommandFailed, Closure, NotMerged, Attempt, DueMoved, NotAsked, Opinion, Reverified, MainRed,
		Woken, NotWoken, WakeWhich, WakeTooOld, NothingToWake, RunEnded, AutoOn, AutoState, AutoOff, AutoStillOn, AutoWhen,
		Permit, Permitted, PermitWhich, OnlyDeny, NothingToPermit, WordWake, WordAllow, WordDeny,
		File, FileRefused, Diff, DiffWhat, WordDiff, NotDecided, Untasked, NothingClosed, Idle, OpenCounts,
		LiveAlert,
		Lapsed, TemplateBroken, Hidden, Kept, Decided, Undone, Confirmed, Rejected, Dropped, HandsDone, Unchanged, Recorded,
		Which, About, Menu, NoSuch, NothingToUndo, NothingToAnswer, NothingForHands, DropWhat, Help, NothingMore, MoreFailed,
		Language, Report, ReportFailed, ReportName, WentSilent, Weekly, Notice, TestMessage, Paired, DecisionRecord,
		ChangelogRecord, OpenSection, OpenItem, NowRest, DecisionsTitle, ChangelogTitle, OpenTitle, OpenNote, Page,
		QueueSubject, QueueReason, EndedSubject, EndedStanding, Receipt, DropQuestion, Resume, DropIt, KeepIt, ResumeReport,
	}
}

// A sampler gives a template's name and data in which every field is set, and every flag is as given.
type sampler interface {
	sample(flag bool) (string, templates.Data)
}

func (t Word) sample(bool) (string, templates.Data) { return string(t), nil }

func (t Template[T]) sample(flag bool) (string, templates.Data) {
	var data T
	fill(reflect.ValueOf(&data).Elem(), flag)
	return string(t), Fields(data)
}

func noon() time.Time { return time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC) }

func fill(v reflect.Value, flag bool) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(noon()))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, flag)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), flag)
	case v.Kind() == reflect.String:
		v.SetString("x")
	case v.Kind() == reflect.Bool:
		v.SetBool(flag)
	default:
		v.SetInt(2)
	}
}

// describe lists the fields as released.txt does.
func describe(prefix string, data templates.Data) (fields []string) {
	kinds := map[string]string{
		"string": "string", "bool": "bool", "int": "int", "templates.Text": "text", "time.Time": "time",
		"time.Duration": "duration", "[]string": "strings", "[]templates.Data": "list",
	}
	for name, value := range data {
		fields = append(fields, prefix+name+":"+kinds[fmt.Sprintf("%T", value)])
		if list, ok := value.([]templates.Data); ok {
			fields = append(fields, describe(prefix+name+".", list[0])...)
		}
	}
	return fields
}

func TestReleasedTemplatesKeepTheirFields(t *testing.T) {
	have := map[string][]string{}
	for _, template := range catalogue() {
		name, data := template.sample(true)
		have[name] = append(have[name], describe("", data)...)
		if i := slices.IndexFunc(have[name], func(f string) bool { return strings.HasSuffix(f, ":") }); i >= 0 {
			t.Errorf("%s has %s of a type that templates.Data does not convert", name, have[name][i])
		}
	}
	released, err := os.ReadFile("testdata/released.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(released)), "\n")[1:] {
		want := strings.Fields(line)
		fields, declared := have[want[0]]
		if !declared {
			t.Errorf("the template %s is lost", want[0])
		}
		for _, field := range want[1:] {
			if !slices.Contains(fields, field) {
				t.Errorf("%s no longer has %s", want[0], field)
			}
		}
	}
	if os.Getenv("ULIKA_TEST_PIN") != "" && !t.Failed() {
		pinned, _, _ := strings.Cut(string(released), "\n")
		for _, name := range slices.Sorted(maps.Keys(have)) {
			pinned += "\n" + strings.Join(append([]string{name},
				slices.Compact(slices.Sorted(slices.Values(have[name])))...), " ")
		}
		if err := os.WriteFile("testdata/released.txt", []byte(pinned+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryTemplateRendersInEveryLanguage(t *testing.T) {
	for _, language := range templates.Languages() {
		strict := templates.Load(language, "../../templates") // as overrides, which may name no missing field
		t.Cleanup(func() {
			if problems := strict.Problems(); problems != nil {
				t.Error(problems)
			}
		})
		write := strict.At(noon())
		for _, template := range catalogue() {
			for _, flag := range []bool{false, true} {
				name, data := template.sample(flag)
				if out := write.Block(name, data).Plain(); out == "" || strings.Contains(out, "<no value>") {
					t.Errorf("%s in %s: %q", name, language, out)
				}
			}
		}
	}
}

func TestTheCatalogueAboveHasEveryDeclaredTemplate(t *testing.T) {
	listed, declared := map[string]bool{}, map[string]bool{}
	for _, template := range catalogue() {
		name, _ := template.sample(true)
		listed[name] = true
	}
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		source, _ := os.ReadFile(file)
		for _, match := range regexp.MustCompile(`(?:\]|Word) += "([a-z-]+)"`).FindAllSubmatch(source, -1) {
			declared[string(match[1])] = true
		}
	}
	maps.DeleteFunc(declared, func(name string, _ bool) bool { return listed[name] })
	if len(declared) > 0 || len(files) == 0 {
		t.Errorf("add %v to catalogue()", slices.Sorted(maps.Keys(declared)))
	}
}
