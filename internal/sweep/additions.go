package sweep

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// The environment variables that add to every request's lists, comma-separated.
const (
	KeepVariable    = "KUBESWEEP_KEEP"
	IncludeVariable = "KUBESWEEP_INCLUDE"
)

// Additions are keep entries and opt-ins that apply to every request, whatever its cloud.
type Additions struct {
	Keep, Include []string
}

// AdditionsFromEnv reads [KeepVariable] and [IncludeVariable].
func AdditionsFromEnv(clouds []Cloud) (Additions, error) {
	added := Additions{Keep: SplitList(os.Getenv(KeepVariable)), Include: SplitList(os.Getenv(IncludeVariable))}
	for _, optIn := range added.Include {
		if err := CheckOptIn(optIn, OptInNames(clouds...)); err != nil {
			return Additions{}, fmt.Errorf("%s: %w", IncludeVariable, err)
		}
	}
	return added, nil
}

// To returns the request with the additions.
func (a Additions) To(req Request) Request {
	req.Keep = slices.Concat(req.Keep, a.Keep)
	req.Include = slices.Concat(req.Include, a.Include)
	return req
}

// SplitList reads a comma-separated list.
func SplitList(text string) []string {
	var list []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			list = append(list, item)
		}
	}
	return list
}
