package ledger

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"ulika/internal/sys/disk"
)

// Lines are decoded and folded in batches. After each, the groups that are no
// longer live are evicted, so memory does not grow with the file.
const (
	batchLines = 1024
	batchBytes = 1 << 20
)

// A reader holds the ledger in memory: the summary, the live groups, and an index by which
// any other group can be reloaded from the file. It reads a whole file and a new tail alike.
type reader struct {
	summary    summary
	file       *os.File
	decoder    *decoder
	groups     map[ref]*group
	standalone []*Event
	index      index
	limits     Limits
	shared     bool   // a State or a Memo points to its groups, so they must not be changed
	sharedMap  bool   // or to the map of them; see ownGroups
	liveUnread bool   // the snapshot's live events are not among the groups, since the summary is enough
	partial    *batch // a last line with no newline, which may yet grow
	taken      []line // the events that only File.Copy has
}

type batch struct {
	lines   []line
	decoded sync.WaitGroup
}

type line struct {
	text         string
	offset, size int64
	event        *Event
	err          error
}

func (b *batch) decode(d *decoder) *batch {
	for i := range b.lines {
		if l := &b.lines[i]; l.err == nil {
			if l.event, l.err = d.decode(l.text); l.event != nil {
				l.event.offset = l.offset
			}
		}
	}
	return b
}

// extendCRC uses the IEEE polynomial because its tables, unlike Castagnoli's, take no time to set up.
func extendCRC(crc uint32, data []byte) uint32 { return crc32.Update(crc, crc32.IEEETable, data) }

// readTo folds the whole lines from where the last read ended up to size.
func (b *reader) readTo(size int64, progress func(done, total int64)) error {
	if progress == nil {
		progress = func(_, _ int64) {}
	}
	var ahead []*batch // being decoded while an earlier one is folded
	fold := func(keep int) error {
		for ; len(ahead) > keep; ahead = slices.Delete(ahead, 0, 1) {
			ahead[0].decoded.Wait()
			if err := b.add(ahead[0], true); err != nil {
				return err
			}
		}
		return nil
	}
	current := &batch{}
	err := disk.Lines(io.NewSectionReader(b.file, b.summary.Size, size-b.summary.Size), func(raw disk.RawLine) error {
		l := line{text: string(raw.Data), offset: b.summary.Size, size: raw.Size}
		if l.offset == 0 && (bytes.HasPrefix(raw.Data, []byte("\xff\xfe")) || bytes.HasPrefix(raw.Data, []byte("\xfe\xff"))) {
			return errors.New("the file is saved as UTF-16; save it as UTF-8")
		}
		if raw.TooLong() {
			l.err = errors.New("it is over 1 MiB")
		}
		if !raw.Whole {
			b.partial = &batch{lines: []line{l}}
			return nil
		}
		var err error
		if !raw.TooLong() { // else raw.Data may lack the middle of the line
			b.summary.CRC = extendCRC(b.summary.CRC, raw.Data)
		} else if b.summary.CRC, err = b.checksum(b.summary.CRC, l.offset, raw.Size); err != nil {
			return err
		}
		b.summary.Size += raw.Size
		current.lines = append(current.lines, l)
		if len(current.lines) < batchLines && b.summary.Size-current.lines[0].offset < batchBytes {
			return nil
		}
		full := current
		full.decoded.Go(func() { full.decode(newDecoder(b.decoder.zone)) })
		ahead = append(ahead, full)
		current = &batch{}
		progress(b.summary.Size, size)
		return fold(2)
	})
	if err != nil {
		return err
	}
	if err := fold(0); err != nil {
		return err
	}
	progress(size, size)
	return b.add(current.decode(b.decoder), true)
}

func (b *reader) checksum(crc uint32, offset, size int64) (uint32, error) {
	buffer := make([]byte, 256<<10)
	for end := offset + size; offset < end; {
		n, err := b.file.ReadAt(buffer[:min(end-offset, int64(len(buffer)))], offset)
		if err != nil {
			return 0, err
		}
		crc = extendCRC(crc, buffer[:n])
		offset += int64(n)
	}
	return crc, nil
}

// add folds a decoded batch. Unless it is the unfinished last line, it is indexed and the groups that it ends are evicted.
func (b *reader) add(lines *batch, complete bool) error {
	touched := map[ref]bool{}
	for _, l := range lines.lines {
		if l.event != nil {
			for _, r := range l.event.refs() {
				touched[r] = true
			}
		}
	}
	delete(touched, 0)
	if err := b.reload(maps.Clone(touched), time.Time{}); err != nil {
		return err
	}
	for _, l := range lines.lines {
		b.summary.Lines++
		if l.err != nil {
			b.summary.noteProblem(l.text, l.err)
		}
		if l.event == nil {
			continue
		}
		b.summary.noteEvent(l.event)
		for _, r := range l.event.refs() {
			b.summary.noteID(r)
			if complete {
				b.index.add(entry{r, minuteOf(l.event.TS), l.offset, l.size})
			}
			if r != 0 || !complete {
				b.attach(r, l.event)
			}
		}
	}
	for r := range touched {
		g := b.groups[r]
		g.fold()
		for _, it := range g.items {
			b.summary.noteItem(it)
		}
		if complete && !g.live() {
			delete(b.ownGroups(), r)
		}
	}
	return nil
}

// share notes that a State or a Memo now points to the reader's groups.
func (b *reader) share() { b.shared, b.sharedMap = true, true }

// ownGroups returns the map of groups for a change. If another points to it, it is copied first.
func (b *reader) ownGroups() map[ref]*group {
	if b.sharedMap {
		b.groups = maps.Clone(b.groups)
		b.sharedMap = false
	}
	return b.groups
}

// attach adds an event to the group of an id, or for no id to the standalone events.
func (b *reader) attach(r ref, e *Event) {
	switch g := b.groups[r]; {
	case r == 0:
		b.standalone = append(b.standalone, e)
	case g == nil:
		b.ownGroups()[r] = &group{events: []*Event{e}}
	case g.folded && b.shared:
		b.ownGroups()[r] = &group{events: append(slices.Clip(g.events), e)}
	default:
		g.events = append(g.events, e)
	}
}

// reload reads the wanted groups from the file again, and all that was touched since a time.
func (b *reader) reload(wanted map[ref]bool, since time.Time) error {
	from := minuteOf(since)
	if !since.IsZero() {
		if err := b.index.each(&b.summary, nil, func(e entry) {
			if e.minute >= from {
				wanted[e.ref] = true
			}
		}); err != nil {
			return err
		}
	}
	lowest, highest := ^ref(0), ref(0) // a first read scans the index for each batch, and a range is quicker to test than a map
	for r := range wanted {
		if b.groups[r] != nil || r.number() > b.summary.Highest[r.letter()] || r == 0 && since.IsZero() {
			delete(wanted, r)
		} else if r != 0 {
			lowest, highest = min(lowest, r), max(highest, r)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var found []entry
	alsoStandalone := wanted[0]
	if err := b.index.each(&b.summary, slices.Collect(maps.Keys(wanted)), func(e entry) {
		if e.ref == 0 && alsoStandalone && e.minute >= from || lowest <= e.ref && e.ref <= highest && wanted[e.ref] {
			found = append(found, e)
		}
	}); err != nil {
		return err
	}
	var buffer []byte
	for _, at := range found {
		buffer = slices.Grow(buffer[:0], int(at.size))[:at.size]
		if _, err := b.file.ReadAt(buffer, at.offset); err != nil {
			return errStale
		}
		if err := b.restore(at.ref, at.offset, string(buffer)); err != nil {
			return err
		}
	}
	for r := range wanted {
		if g := b.groups[r]; g != nil {
			g.fold()
		}
	}
	return nil
}

// restore attaches a line that was read before.
func (b *reader) restore(r ref, offset int64, text string) error {
	e, _ := b.decoder.decode(text) // any error was recorded at the first read
	if e == nil || e.ref != r && !slices.Contains(e.refs(), r) {
		return errStale
	}
	e.offset = offset
	b.attach(r, e)
	return nil
}
