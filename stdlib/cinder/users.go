package cinder

import (
	"context"

	"github.com/stackc/stackc/runtime/driver"
)

// Users returns the attachments of a volume, as the refresh has just shown them.
func (v Volume) Users(_ context.Context, object driver.Object) (users []driver.User) {
	last, _ := v.Names.Seen(v.Kind, object.ID)
	for _, attachment := range last.Body.Get("attachments").Items() {
		server := attachment.Get("server_id").Text()
		users = append(users, driver.User{
			ID: observeAttached(server, last.Body).ID, Owner: server,
			Advice: "undo the change, or detach the volume: by hand, or with --replace for the resource that attaches it",
		})
	}
	return users
}
