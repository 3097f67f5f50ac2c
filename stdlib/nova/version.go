package nova

import (
	"context"
	"fmt"
	"net/http"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// The microversions that first had what is asked of them. Each call names the
// oldest that will do, since later ones also take things away.
const (
	keyTypeVersion         = 2
	consolesVersion        = 6
	softPolicyVersion      = 15
	tagsVersion            = 26 // still shows the flavor's id
	allocateVersion        = 37
	deviceTagVersion       = 42
	attachTagVersion       = 49
	tagsOnCreateVersion    = 52
	rebuildUserDataVersion = 57 // takes personality away
	groupRulesVersion      = 64
)

// need is a property that takes a microversion.
type need struct {
	property     string
	microversion int
}

// send makes a call at the microversion, if any, and blames the property if the cloud lacks it.
func (n need) send(session *openstack.Session, call rest.Call, send func(rest.Call) (value.Value, error)) (value.Value, error) {
	lacking := fmt.Sprintf("%s needs version 2.%d of Nova's API, which this cloud lacks; leave it out", n.property, n.microversion)
	if n.microversion > 0 && session.Rackspace {
		return value.Null, &driver.Error{Message: lacking}
	}
	call.Microversion = n.microversion
	reply, err := send(call)
	if failure, tooNew := rest.Answered(err, http.StatusNotAcceptable); tooNew && n.microversion > 0 {
		failure.Report.Message += "; " + lacking
	}
	return reply, err
}

// post creates an object.
func (n need) post(ctx context.Context, objects openstack.Collection, call rest.Call) (value.Value, error) {
	return n.send(objects.Session, call, func(call rest.Call) (value.Value, error) { return objects.Post(ctx, call) })
}
