package nova

import (
	"context"
	"fmt"
	"hash/crc32"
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
	log, err := s.consoleLog(ctx, object.ID)
	shown, old := sightingOf(log, text), parseSighting(object.Note)
	if err == nil && shown.times == 0 && old.times > 0 {
		err = object.SetNote("") // the log has started again, and may come to look just as it did
	}
	_, notYet := rest.Answered(err, http.StatusConflict)
	wanted := object.Inputs.Get("ready_when_console").String()
	answer := func(status driver.Status, detail string) (driver.Observation, error) {
		return driver.Observation{Status: status, Detail: detail}, nil
	}
	switch {
	case shown.times > old.times || shown.times > 0 && shown.last != old.last:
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

func (s *Server) consoleLog(ctx context.Context, id string) (string, error) {
	log, err := s.call(ctx, id, need{}, rest.Call{
		What: "read the console log of", Method: http.MethodPost, Repeatable: true, Path: []string{"action"},
		Body: openstack.Wrap("os-getConsoleOutput", value.Map()), Reply: "output",
	})
	return strings.ReplaceAll(log.Text(), "\r\n", "\n"), err
}

// sighting is how often a log shows the awaited text. Nova gives only the end of a
// long log, so that number can fall: last is a digest of what precedes it on its last line.
type sighting struct {
	times int
	last  uint32
}

func sightingOf(log, text string) sighting {
	start := strings.LastIndex(log, text)
	if start < 0 {
		return sighting{}
	}
	before := log[strings.LastIndex(log[:start], "\n")+1 : start]
	return sighting{strings.Count(log, text), crc32.ChecksumIEEE([]byte(before))}
}

func parseSighting(note string) (s sighting) {
	_, _ = fmt.Sscan(note, &s.times, &s.last) // only a resize leaves one
	return s
}

// noteConsole notes what the log shows before a resize, which may keep it, and to which flavor.
func (u *update) noteConsole(ctx context.Context, flavor value.Value) error {
	text := AwaitedText(u.object.Inputs)
	if text == "" {
		return nil
	}
	log, err := u.consoleLog(ctx, u.object.ID)
	if err != nil {
		return err
	}
	old := sightingOf(log, text)
	return u.object.SetNote(fmt.Sprintf("%d %d %s", old.times, old.last, flavor.Text()))
}

// forgetConsole lets all that the log shows count again.
func (u *update) forgetConsole() error {
	if AwaitedText(u.object.Inputs) == "" {
		return nil
	}
	return u.object.SetNote("")
}
