package wording

import "time"

// What the agents have used.
const (
	Tokens      Template[TokensData]      = "tokens"
	AlertTokens Template[AlertTokensData] = "alert-tokens"
)

// Their data. Unknown says that more than Tokens may have been used.
type (
	TokenShare struct {
		Project string
		Tokens  int
		Unknown bool
	}
	TokensData struct {
		Tokens   int
		Unknown  bool
		Projects []TokenShare // none if all the work was outside any
		Others   int          // projects that are not named
	}
	AlertTokensData struct {
		TokensData
		Day    time.Time
		Budget int
	}
)

// TokensOf sums up the shares of some projects, and names the first few.
func TokensOf(shares []TokenShare) (data TokensData) {
	const named = 4
	for _, share := range shares {
		data.Tokens, data.Unknown = data.Tokens+share.Tokens, data.Unknown || share.Unknown
	}
	if len(shares) != 1 || shares[0].Project != "" {
		data.Projects, data.Others = shares[:min(len(shares), named)], max(0, len(shares)-named)
	}
	return data
}
