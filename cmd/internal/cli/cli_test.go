package cli

import (
	"errors"
	"strings"
	"testing"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestAResultThatIsNotWrittenIsAFailure(t *testing.T) {
	var stderr strings.Builder
	status := Run(Process{Args: []string{"version"}, Stdout: fullDisk{}, Stderr: &stderr, Getenv: func(string) (string, bool) { return "", false }})
	if status != 1 || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("exit status %d, and %q", status, stderr.String())
	}
}
