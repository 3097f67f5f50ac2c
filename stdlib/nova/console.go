package nova

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// AwaitedText returns what a server's console log must show, or "". A log's
// lines may end in either way, so a final newline is no part of it.
func AwaitedText(inputs value.Value) string {
	return strings.TrimSpace(inputs.Get("ready_when_console").Text())
}

// Limit leaves the time to @timeout.
func (*Server) Limit(driver.Object) time.Duration { return 0 }

// Listen looks for ready_when_console in the console log, which it never quotes.
func (s *Server) Listen(ctx context.Context, object driver.Object) (driver.Observation, error) {
	text := AwaitedText(object.Inputs)
	if text == "" {
		return driver.Observation{Status: driver.Ready}, nil
	}
	// The status comes first, so that a guest's last words are not missed.
	seen, err := s.Get(ctx, driver.Object{Type: object.Type, ID: object.ID})
	if err != nil {
		return seen, err
	}
	log, err := s.call(ctx, object.ID, need{}, rest.Call{
		What: "read the console log of", Method: http.MethodPost, Repeatable: true, Path: []string{"action"},
		Body: openstack.Wrap("os-getConsoleOutput", value.Map()), Reply: "output",
	})
	_, notYet := rest.Answered(err, http.StatusConflict)
	wanted := object.Inputs.Get("ready_when_console").String()
	answer := func(status driver.Status, detail string) (driver.Observation, error) {
		return driver.Observation{Status: status, Detail: detail}, nil
	}
	switch {
	case strings.Contains(strings.ReplaceAll(log.Text(), "\r\n", "\n"), text):
		return answer(driver.Ready, "")
	case seen.Status == driver.Gone:
		return answer(driver.Failed, "the server was deleted before its console log showed "+wanted)
	case seen.Status == driver.Failed || seen.Detail == "SHUTOFF":
		return answer(driver.Failed, "its console log has not shown "+wanted+", and the cloud reports "+seen.Detail)
	case rest.IsDeclined(err) && !notYet:
		return answer(driver.Failed, err.Error()+"; ready_when_console cannot work without it")
	case err != nil && !notYet:
		return driver.Observation{}, err
	}
	return answer(driver.Busy, "waiting for "+wanted+" in its console log")
}
