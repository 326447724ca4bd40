package secret

import (
	"strings"
	"testing"
)

// Made-up keys are put together from parts, so that no scanner takes them for real.
const (
	random = "a1B2c3D4e5F6" + "g7H8i9J0k1L2"
	begin  = "-----BEGIN RSA PRIVATE" + " KEY-----"
	end    = "-----END RSA PRIVATE" + " KEY-----"
)

func known() Set {
	return From(func() Sources {
		return Sources{
			Token: "42:botsOwn",
			Given: []string{
				"SHOP_KEY=hunter2hunter2", "LONGER=hunter2hunter2andmore", "SHOP=q7w8e9r0t1", "DATABASE_URL=postgres://app:s3same99@db/shop",
				"DEBUG=1", "STATE=green", "MODE=production", "PORT=8080", "VERSION=2.14.1-rc1", "HOST=shop.example.com", "REGION=eu-central-1",
				"SITE=https://shop.example.com/v2/health", "DB=orders_archive", "CITY=Ташкент", "SINCE=2026-08-04", "EMPTY=",
			},
			Environ: []string{
				"DB_PASSWORD=correcthorse", "PGPASSWORD=p@ss w0rd", "apiKey=zyxwvuts", "AWS_SECRET_ACCESS_KEY=/" + random + "0m1N2o3P", "CERT_KEY=line1one\nline2two",
				"KEYBOARD=dvorak99x", "MONKEY=b4n4n4b4n4n4", "SSH_KEY_PATH=/home/a/id_ed25519", "SSH_KEY=~/.ssh/deploy", "USE_TOKEN=true", "MAX_TOKENS=4096",
				"TOKEN_URL=https://login.example.com/oauth2", "POSTGRES_PASSWORD=postgres", "TOKENIZER=cl100kbase", "BUILD=9f8e7d6c5b4a", "PWD=/home/somewhere1",
			},
		}
	})
}

// Each secret stands between « and ».
func checkBlanks(t *testing.T, set Set, texts ...string) {
	t.Helper()
	for _, marked := range texts {
		parts := strings.Split(strings.ReplaceAll(marked, "»", "«"), "«")
		text := strings.Join(parts, "")
		for i := 1; i < len(parts); i += 2 {
			parts[i] = Mark
		}
		if got, want := set.Blank(text), strings.Join(parts, ""); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		} else if again := set.Blank(got); again != got {
			t.Errorf("%q became %q the second time", got, again)
		}
	}
}

func TestKnownValuesAreBlanked(t *testing.T) {
	checkBlanks(t, known(),
		"/bot42:«botsOwn»/getMe", "state=green «hunter2hunter2»", "«hunter2hunter2andmore»!", "«q7w8e9r0t1», «q7w8e9r0t1»",
		"postgres://app:«s3same99»@db/shop", "wrong: «s3same99»", "login failed for «correcthorse»", "«p@ss w0rd» or «p%40ss+w0rd»",
		"«zyxwvuts»", "«/"+random+"0m1N2o3P»", "| «line2two»",
	)
}

func TestShapesAreBlanked(t *testing.T) {
	checkBlanks(t, Set{},
		"url:http://admin:«opensesame9»@127.0.0.1:8080|green", "redis://:«p@ss»@cache", "'https://a:«b»@example.com/x@y'",
		"https://example.com/?page=2&access_token=«"+random+"»&x=1", "https://example.com/?password=«letmein»",
		"Authorization: Bearer «abc123»\nHost: a", "> proxy-authorization: basic «YTpi»", `{"Authorization":"token «`+random+`»"}`,
		`curl -H 'Authorization: «`+random+`»' x`, `curl -H "X-Api-Key: «`+random+`»" x`, "PRIVATE-TOKEN: «"+random+"»", "sent Bearer «"+random+"»",
		"curl -u admin:«pw» x", "curl -fsSu 'admin:«two words»' x", "curl x \\\n  --user=admin:«pw»", "curl -uadmin:«pw»", `curl --user a:"«pw»"`,
		"KEY=«sk-"+"ant-api03-"+random+"»;", "«ghp"+"_"+random+"»", "«github_pat"+"_"+random+"_"+random+"»", "«glpat"+"-"+random+"»",
		"«xoxb"+"-12-34-"+random+"»", "«AKIA"+"ABCDEFGHIJKLMNOP»", "«AIza"+random+"0123456789a»", "«npm"+"_"+random+"»",
		"«eyJhbGci"+random+"."+random+"»", "/bot123456789:«AA"+random+"012345678»/getMe",
		"a\n«"+begin+"\nProc-Type: 4,ENCRYPTED\n"+random+"\n"+end+"»\nb", "«"+begin+"\n"+random+"\n"+random+"»",
		"\x01https://example.com/?key=«"+random+"»\x02proof\x03", // a link in a message
	)
}

func TestOrdinaryTextStays(t *testing.T) {
	checkBlanks(t, known(),
		"", "DEBUG=1 state=green production 8080 2.14.1-rc1 shop.example.com eu-central-1 orders_archive Ташкент 2026-08-04",
		"https://shop.example.com/v2/health https://login.example.com/oauth2",
		"dvorak99x b4n4n4b4n4n4 /home/a/id_ed25519 ~/.ssh/deploy true 4096 postgres cl100kbase 9f8e7d6c5b4a somewhere1",
		"task-force", "task-"+random, "sk-learn-is-a-library-for-models", "npm_config_registry", "ASIAPACIFICREGIONSALES",
		"46547de 46547de0c8092ee93ffb54a1b2c3d4e5f6a7b8c9 20260804:46547de0c8092ee93ffb54a1b2c3d4e5f6a",
		"ssh://git@example.com:22/a", "http://example.com:80/a@b", "url:http://example.com:80|me@example.com", "https://example.com/?key=colour&monkey=a1b2c3d4e5",
		"Authorization: failed", "authorization: token expired.", "Authorization:", "the Bearer of news",
		`curl -H "Authorization: Bearer $SHOP_TOKEN" -u "admin:${PASSWORD}" https://a:$PASSWORD@example.com`, "https://a:***@example.com",
		"docker run -u 1000:1000 x", "curl x | date -u +%H:%M", "curl -u admin https://example.com", "curl -u a:",
		"-----BEGIN CERTIFICATE-----\n"+random+"\n-----END CERTIFICATE-----",
	)
}

func TestSourcesAreReadOnceAndOnlyWhenNeeded(t *testing.T) {
	reads := 0
	set := From(func() Sources { reads++; return Sources{} })
	if reads != 0 || set.Blank("a")+set.Blank("b") != "ab" || reads != 1 {
		t.Errorf("they were read %d times", reads)
	}
}

func BenchmarkBlankOneMiB(b *testing.B) {
	const line = `10:00:01 GET https://example.com/tasks?page=2 {"state": "green", "task-force": 46547}` + "\n"
	set, text := known(), strings.Repeat(line, 1<<20/len(line))
	for b.Loop() {
		set.Blank(text)
	}
}
