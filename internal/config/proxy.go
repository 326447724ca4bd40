package config

import (
	"encoding/json"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/proxy"
)

// proxyFile is in data/, and not in the timer's unit or line, which others can read.
const proxyFile = "proxy"

// Proxy returns the environment's proxy, or else the one that was recorded for the timer.
func (w *Workspace) Proxy() proxy.Vars {
	if vars := proxy.From(w.Env); vars != nil {
		return vars
	}
	return w.RecordedProxy()
}

// RecordedProxy returns what RecordProxy last stored.
func (w *Workspace) RecordedProxy() proxy.Vars {
	stored := disk.Load[map[string]string](w.Data(proxyFile))
	return proxy.From(func(name string) string { return stored[name] }) // an agent may have added other variables
}

// RecordProxy stores a proxy, or forgets it when there is none.
func (w *Workspace) RecordProxy(vars proxy.Vars) error {
	if len(vars) == 0 {
		return w.Disk.Remove(w.Data(proxyFile))
	}
	data, _ := json.Marshal(vars) // a map of text
	return w.Disk.Write(w.Data(proxyFile), append(data, '\n'), disk.Private)
}
