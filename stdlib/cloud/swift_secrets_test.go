package cloud_test

import (
	"net/http"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/secret"
	"github.com/stackc/stackc/stdlib/swift"
)

// secretsContract has keys that nothing in the template or the record shows.
func secretsContract(r *run) {
	c := r.create(swift.ContainerType, `{'X-Container-Meta': {'Temp-URL-Key': 'a-key-that-signs-urls'}}`)
	must(r.inSwift(http.MethodPost, map[string]string{"X-Container-Meta-Theirs": "kept", "X-Container-Sync-Key": "their-key"}, c.Name))
	var secrets secret.Set
	hidden := c.Inputs.Get("X-Container-Meta").Secret()
	secrets.Add(hidden)
	c.Inputs = r.conform(c.Type, parse(`{}`))
	r.ok(r.send(c, []driver.Change{{Property: "X-Container-Meta", How: "update", Prior: hidden.Masked(), Scrub: secrets.Scrub}}))
	head := r.get(c).Attributes.Get("HeadContainer")
	r.equal("what is left", pick(head, "x-container-meta-temp-url-key", "x-container-meta-theirs"), `[null, 'kept']`)

	handle := r.get(driver.Object{Type: c.Type, ID: r.create(swift.WaitHandleType, `{}`).ID}).Attributes.Get("HeadContainer")
	if shown := string(value.List(head, handle).Masked().JSON()); strings.Contains(shown, "their-key") || strings.Contains(shown, "temp_url_sig") {
		r.Errorf("a secret shows in %s", shown)
	}
}
