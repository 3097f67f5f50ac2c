package state

import (
	"context"
	"encoding/json"
	"strings"
)

// Summary is what can be told of a stack without its key or its cloud.
type Summary struct {
	Name string `json:"name"`
	// Resources counts the objects, and Unfinished those of them that have
	// failed, or whose create, update or delete has not been seen to end.
	Resources  int    `json:"resources"`
	Unfinished int    `json:"unfinished"`
	Cloud      string `json:"cloud"`
	Project    string `json:"project"`
	Region     string `json:"region"`
	// Sealed is set if it takes a key to open the stack.
	Sealed bool `json:"sealed"`
}

// Summarize reads one stack of a store. It opens no secret.
func Summarize(ctx context.Context, store Store, name string) (Summary, error) {
	records, header, err := readVerified(ctx, store, name)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Name: name, Cloud: header.Cloud, Project: header.Project, Region: header.Region, Sealed: header.Key != nil}
	for key, record := range records {
		if !strings.HasPrefix(key, objectPrefix) {
			continue
		}
		var o storedObject
		if json.Unmarshal(record[checksumSize:], &o) != nil {
			return Summary{}, damaged(describe(store, name), "the record "+key+" cannot be read")
		}
		if summary.Resources++; Phase(o.Phase) != Current || o.Failed || o.Incomplete || len(o.Changing) > 0 {
			summary.Unfinished++
		}
	}
	return summary, nil
}
