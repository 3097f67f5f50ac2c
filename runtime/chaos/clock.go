package chaos

import (
	"time"

	"github.com/dlclark/regexp2/v2"
)

// The matcher of patterns times every match by one goroutine, which it starts on demand.
// Started under package synctest, that would tell every test the fake time of one, and
// outlive it. A match with a long limit starts it on the real clock, for as long.
func init() {
	keepsTime := regexp2.MustCompile("a")
	keepsTime.MatchTimeout = 24 * time.Hour
	_, _ = keepsTime.MatchString("a")
}
