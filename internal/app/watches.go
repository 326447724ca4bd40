package app

import (
	"slices"

	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/text"
	"ulika/internal/watch"
	"ulika/ledger"
	"ulika/templates"
)

// Watch returns the watch of that name, or nil.
func (a *App) Watch(name string) *watch.Watch {
	if i := slices.IndexFunc(a.Watches, func(w watch.Watch) bool { return w.Name == name }); i >= 0 {
		return &a.Watches[i]
	}
	return nil
}

// Listens refuses a name that no heartbeat has, since its beat would be lost in silence.
func (a *App) Listens(name string) error {
	var names []string
	for _, w := range a.Watches {
		if w.Heartbeat() {
			names = append(names, w.Name)
		}
	}
	switch {
	case slices.Contains(names, name) || a.Broken != nil:
		return nil
	case len(names) == 0:
		return ledger.Refuse("no watch listens for %q; add a [[watch]] with that name and beat = SLOT to ulika.toml", text.Short(name, 60))
	}
	return ledger.Refuse("no watch listens for %q; did you mean %q? Else add a [[watch]] with beat = SLOT to ulika.toml", text.Short(name, 60), config.Nearest(name, names))
}

// Beats returns where jobs leave their beats.
func (a *App) Beats() watch.Beats { return watch.Beats{Dir: a.Data("beats"), Disk: a.Disk} }

// WatchStates reads how the watches stood at the last tick.
func (a *App) WatchStates() watch.States {
	return disk.OrEmpty(disk.Load[watch.States](a.State("watches.json")))
}

// SaveWatchStates writes them. Only the tick may.
func (a *App) SaveWatchStates(states watch.States) error {
	return a.Disk.Save(a.State("watches.json"), states)
}

// DescribeWatch returns the template data of a watch.
func (a *App) DescribeWatch(w watch.Watch, state watch.State) templates.Data {
	sample := state.Sample
	return templates.Data{
		"Name": w.Name, "Status": templates.Text(state.Status), "Since": state.Since, "Job": w.Heartbeat(), "HTTP": w.URL != "",
		"Code": sample.Code, "Cause": templates.Text(sample.Cause), "Age": sample.Age, "MaxAge": w.MaxAge, "Expect": w.Expect, "Grace": w.Grace,
	}
}
