package replies

import (
	"slices"

	"ulika/internal/agents/wake"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/templates"
)

// PermitData returns what the owner is told of a request for permission.
func PermitData(permit wake.Permit) wording.PermitData {
	return wording.PermitData{
		Who: permit.Who, Tool: permit.Tool, Folder: permit.Folder, What: text.Short(permit.Text, 80),
		Number: templates.Verbatim(permit.ID), Whole: permit.Whole, AtTerminal: permit.Run == "", Unconfined: permit.Unconfined,
	}
}

// PermitButtons returns a row for each request. One that was not shown whole can only be denied.
func PermitButtons(write templates.Writer, bot string, permits ...wake.Permit) (rows [][]string) {
	for _, permit := range permits {
		var row []string
		if permit.Whole {
			row = append(row, wording.Say(write, string(Allow), permit.ID, bot))
		}
		rows = append(rows, append(row, wording.Say(write, string(Deny), permit.ID, bot)))
	}
	return rows
}

// permitsIn returns the requests of a project's agents; "" is any project.
func (r Reply) permitsIn(project string) []wake.Permit {
	return slices.DeleteFunc(slices.Clone(r.Permits), func(permit wake.Permit) bool { return project != "" && permit.Project != project })
}
