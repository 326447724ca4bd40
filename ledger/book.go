package ledger

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"ulika/internal/disk"
)

// A batch of lines is decoded and folded at once, and then whatever is no
// longer live is let go, so memory does not grow with the file.
const (
	batchLines = 1024
	batchBytes = 1 << 20
)

// A book is the ledger in memory: the head, the live groups, and an index by
// which any other group can be thawed from the file. A first read and the
// reading of a tail are the same code.
type book struct {
	head     head
	zone     *time.Location
	file     *os.File
	decoder  *decoder
	groups   map[ref]*group
	loose    []*Event
	index    index
	spent    []*Event
	shared   bool   // a State has been made of it
	unparsed string // the snapshot's records, where only new items are added to them
	torn     *batch // a last line with no newline, which may yet grow
}

type batch struct {
	lines   []line
	bytes   int
	decoder *decoder
	ready   chan struct{} // closed once the lines are decoded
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

func castagnoli() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) }

// readTo folds the whole lines from where the head ends up to size.
func (b *book) readTo(size int64, progress func(done, total int64)) error {
	var ahead []*batch // being decoded while an earlier one is folded
	fold := func(keep int) error {
		for ; len(ahead) > keep; ahead = slices.Delete(ahead, 0, 1) {
			<-ahead[0].ready
			if err := b.add(ahead[0], true); err != nil {
				return err
			}
		}
		return nil
	}
	current := &batch{}
	err := disk.Lines(io.NewSectionReader(b.file, b.head.Size, size-b.head.Size), func(raw disk.RawLine) error {
		l := line{text: string(raw.Data), offset: b.head.Size, size: raw.Size}
		if l.offset == 0 && (bytes.HasPrefix(raw.Data, []byte("\xff\xfe")) || bytes.HasPrefix(raw.Data, []byte("\xfe\xff"))) {
			return errors.New("the file is saved as UTF-16; save it as UTF-8")
		}
		if raw.TooLong() {
			l.err = errors.New("it is over 1 MiB")
		}
		if !raw.Whole {
			b.torn = &batch{lines: []line{l}}
			return nil
		}
		b.head.CRC = crc32.Update(b.head.CRC, castagnoli(), raw.Data)
		if cut := int64(len(raw.Data)); cut < raw.Size {
			var err error
			if b.head.CRC, err = b.checksum(b.head.CRC, l.offset+cut, raw.Size-cut); err != nil {
				return err
			}
		}
		b.head.Size += raw.Size
		current.lines, current.bytes = append(current.lines, l), current.bytes+len(l.text)
		if len(current.lines) < batchLines && current.bytes < batchBytes {
			return nil
		}
		current.ready = make(chan struct{})
		current.decoder = b.decoder.fork(b.spent)
		b.spent = nil
		go func(full *batch) { close(full.decode(full.decoder).ready) }(current)
		ahead, current = append(ahead, current), &batch{lines: make([]line, 0, batchLines)}
		if progress != nil {
			progress(b.head.Size, size)
		}
		return fold(2)
	})
	if err == nil {
		err = fold(0)
	}
	if err != nil {
		return err
	}
	if progress != nil {
		progress(size, size)
	}
	return b.add(current.decode(b.decoder), true)
}

func (b *book) checksum(crc uint32, offset, size int64) (uint32, error) {
	buffer := make([]byte, 256<<10)
	for end := offset + size; offset < end; {
		n, err := b.file.ReadAt(buffer[:min(end-offset, int64(len(buffer)))], offset)
		if err != nil {
			return 0, err
		}
		crc, offset = crc32.Update(crc, castagnoli(), buffer[:n]), offset+int64(n)
	}
	return crc, nil
}

// add folds a decoded batch. A lasting one is indexed, and what it ends is let go.
func (b *book) add(lines *batch, lasting bool) error {
	touched := map[ref]bool{}
	for _, l := range lines.lines {
		if l.event != nil {
			for _, r := range l.event.refs() {
				touched[r] = true
			}
		}
	}
	delete(touched, 0)
	if err := b.thaw(maps.Clone(touched), time.Time{}); err != nil {
		return err
	}
	for _, l := range lines.lines {
		if b.head.Lines++; l.err != nil {
			b.head.noteProblem(l.text, l.err)
		}
		if l.event == nil {
			continue
		}
		b.head.noteEvent(l.event)
		for _, r := range l.event.refs() {
			b.head.noteID(r)
			if lasting {
				b.index.add(entry{r, minuteOf(l.event.TS), l.offset, l.size})
			}
			if r != 0 || !lasting {
				b.attach(r, l.event)
			}
		}
	}
	for r := range touched {
		g := b.groups[r]
		g.fold()
		for _, it := range g.items {
			b.head.noteItem(it)
		}
		if lasting && !g.live() {
			delete(b.groups, r)
			b.letGo(g, lines)
		}
	}
	return nil
}

// letGo keeps a dead group's events for the next batch of a long read.
func (b *book) letGo(g *group, lines *batch) {
	for _, e := range g.events {
		if lines.decoder != nil && !b.shared && !e.Is(EvTold) { // several groups may hold a told
			b.spent = append(b.spent, e)
		}
	}
}

func (b *book) attach(r ref, e *Event) {
	if r == 0 {
		b.loose = append(b.loose, e)
		return
	}
	g := b.groups[r]
	if g == nil {
		g = &group{events: make([]*Event, 0, 4)}
		b.groups[r] = g
	}
	g.events = append(g.events, e)
}

// thaw brings back the wanted groups, and all that was touched since a time.
func (b *book) thaw(wanted map[ref]bool, since time.Time) error {
	from := minuteOf(since)
	if !since.IsZero() {
		if err := b.index.each(&b.head, nil, func(e entry) {
			if e.minute >= from {
				wanted[e.ref] = true
			}
		}); err != nil {
			return err
		}
	}
	lowest, highest := ^ref(0), ref(0)
	for r := range wanted {
		if b.groups[r] != nil || r.number() > b.head.Highest[r.letter()] || r == 0 && since.IsZero() {
			delete(wanted, r)
		} else if r != 0 {
			lowest, highest = min(lowest, r), max(highest, r)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var found []entry
	loose := wanted[0]
	if err := b.index.each(&b.head, slices.Collect(maps.Keys(wanted)), func(e entry) {
		if e.ref == 0 && loose && e.minute >= from || lowest <= e.ref && e.ref <= highest && wanted[e.ref] {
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
func (b *book) restore(r ref, offset int64, text string) error {
	e, _ := b.decoder.decode(text) // a flaw was noted the first time
	if e == nil || !slices.Contains(e.refs(), r) {
		return errStale
	}
	e.offset = offset
	b.attach(r, e)
	return nil
}
