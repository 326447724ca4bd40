package web

import (
	"cmp"
	"net/http"
	"strconv"

	"ulika/internal/app"
	"ulika/internal/overview"
)

func showToday(a *app.App, r *http.Request) (any, error) {
	values := r.URL.Query()
	number := func(name string, usual int) int {
		n, err := strconv.Atoi(cmp.Or(values.Get(name), strconv.Itoa(usual)))
		if err != nil {
			return -1 // which is refused, with the range
		}
		return n
	}
	return a.Today().Page(r.Context(), overview.Query{
		Search: values.Get("q"), Project: values.Get("project"),
		Limit: number("limit", overview.DefaultLimit), Offset: number("offset", 0), Older: number("older", 0),
	})
}

func showItem(a *app.App, r *http.Request) (any, error) {
	return a.Today().Item(r.Context(), r.PathValue("id"))
}
