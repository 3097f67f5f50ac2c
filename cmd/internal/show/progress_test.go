package show

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/runtime/apply"
	"github.com/stackc/stackc/runtime/plan"
)

// startBuild shows one server that has been building for wait, and workers that wait for it.
func startBuild(c Console, workers int, wait time.Duration) *Progress {
	p, root := StartProgress(c), graph.Address{}
	db := apply.Event{Time: time.Now(), Kind: apply.Started, Address: root.Child("db"), Action: plan.Create}
	p.Event(db)
	db.Kind, db.Detail = apply.Progress, "BUILD\x1b[2J, and a great deal more that does not fit"
	p.Event(db)
	for i := range workers {
		p.Event(apply.Event{Kind: apply.Waiting, Operation: i + 1, Address: root.Child("w").Member(strconv.Itoa(i)), On: []graph.Address{db.Address}})
	}
	time.Sleep(wait)
	synctest.Wait()
	return p
}

func TestTerminalShowsWhatBuildsAndWhatWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		p := startBuild(Console{Writer: &screen, Size: func() (int, int) { return 44, 8 }}, 500, 2*time.Second)
		p.Close()
		const erase = "\r\x1b[5A\x1b[J"
		frames := strings.Split(screen.String(), erase)
		want := []string{`  db: creating for 2.0s (BUILD�[2J, and a …
  w[0]: waiting for db
  w[1]: waiting for db
  and 498 more
0 done, 1 under way, 500 waiting after 2.0s
`, ""}
		if diff := cmp.Diff(want, frames[len(frames)-2:]); diff != "" {
			t.Error(diff)
		}
	})
}

func TestPlainOutputIsNeverLongSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		startBuild(Console{Writer: &log}, 2, remindEvery).Close()
		if want := "db: creating\n0 done, 1 under way, 2 waiting after 30.0s; the longest is db: creating for 30.0s"; !strings.HasPrefix(log.String(), want) {
			t.Errorf("got %q", log.String())
		}
	})
}
