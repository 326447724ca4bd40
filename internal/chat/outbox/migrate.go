package outbox

import (
	"cmp"
	"time"

	"ulika/cards"
	"ulika/internal/sys/disk"
)

const (
	currentFormat = 1
	// oldLimitsFile is where releases before that format kept the limits, and the first release the alerts too.
	oldLimitsFile = "outbox.json"
)

// migrate adds what earlier releases kept outside the AlertsFile.
func (b *Box) migrate(file stored) stored {
	file.limits = disk.Load[limits](b.state(oldLimitsFile))
	if file.Version == 0 {
		file.Records = b.firstFormat()
	}
	return file
}

// removeOldFiles removes what migrate has read. One that stays is not read again.
func (s *session) removeOldFiles() {
	_ = s.Disk.Remove(s.state(oldLimitsFile))
	for _, waiting := range s.queueFiles() {
		if waiting.Alert != nil {
			_ = s.Unqueue(waiting.Key)
		}
	}
}

// firstFormat reads the alerts where the first release kept them: in the oldLimitsFile,
// and each one that waited in a file of the queue.
func (b *Box) firstFormat() map[string]Record {
	old := disk.Load[struct {
		Alerts map[string]struct {
			Record
			End time.Time
		}
		Lapsed []cards.Alert
	}](b.state(oldLimitsFile))
	records := map[string]Record{}
	for key, alert := range old.Alerts {
		alert.State = Told
		if !alert.End.IsZero() {
			alert.State = Over
		}
		records[key] = alert.Record
	}
	for _, missed := range old.Lapsed {
		record := records[missed.Key]
		record.Key = missed.Key
		record.State = cmp.Or(record.State, Over)
		record.Missed = &missed
		record.Raised = cmp.Or(record.Raised, missed.End)
		records[missed.Key] = record
	}
	for _, waiting := range b.queueFiles() {
		if waiting.Alert == nil {
			continue
		}
		record := records[waiting.Alert.Key]
		record.Alert = *waiting.Alert
		record.Queued = waiting.At
		record.State = Waiting
		if waiting.Over {
			record.State = Ending
		}
		records[record.Key] = record
	}
	return records
}
