package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackc/stackc/runtime/state"
)

// The state folder ignores itself in git, so a colleague's checkout lacks it.
func TestACheckoutOfAnAdoptedStackBuildsNoTwin(t *testing.T) {
	h := withServer(t)
	h.stackc(0, h.adopt(password...)...)
	h.release()
	kept := filepath.Join(t.TempDir(), "kept")
	h.must(os.Rename(filepath.Join(h.dir, state.DefaultFolder), kept))
	with := func(verb string, flags ...string) []string {
		return append(h.on(verb, append(flags, password...)...), "-e", filepath.Join(h.dir, "web.env.yaml"))
	}
	h.fails("was adopted from Heat", with("plan")...)
	h.fails("was adopted from Heat", with("deploy", "--yes")...)
	h.edit("web.adopted", "\n", "\r\n")
	h.save(h.dir, "web.adopted", "\ufeff"+h.text("web.adopted"))
	h.fails("was adopted from Heat", with("deploy", "--yes")...)
	h.checkOnlyRead()

	h.stackc(0, with("plan", "--state", kept, "--exit-code")...)
	h.stackc(0, with("plan", "--stack", "another")...)
	h.stackc(0, with("plan", "--allow-duplicate")...)
	h.stackc(0, with("plan", "--sim")...)
	h.stackc(0, h.on("destroy", "--state", kept, "--yes")...)
	h.stackc(0, with("deploy", "--state", kept)...)
}

func TestStampsGiveNoHiddenValueAway(t *testing.T) {
	h := withServer(t)
	// An older Heat does not mask it, and a digest without a key would let it be guessed.
	h.environment = `parameters: {password: ` + hiddenValue + `}`
	h.stackc(0, h.adopt(password...)...)
	if stamp := h.stateOf("web").Origin().Stamps[h.id()]; !strings.HasPrefix(stamp.Content, "hmac:") {
		t.Errorf("the stamp is %+v", stamp)
	}
}

func TestASecondAdoptionIsNotReleasedUnasked(t *testing.T) {
	h := withServer(t)
	h.stackc(0, h.adopt(password...)...)
	h.status = "DELETE_COMPLETE" // as a release from another folder leaves it
	h.fails("released from another adoption", h.adopt("--release")...)
	h.fails("still owns", h.on("destroy", "--yes")...)
	h.stackc(0, h.adopt("--release", "--yes")...)
	h.stackc(0, h.on("destroy", "--yes")...)
}
