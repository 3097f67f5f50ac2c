package nova

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// update is the steps that change one server. Each starts from what the server
// is now, so that a second try after a crash does only what is left.
type update struct {
	*Server
	object  driver.Object
	changes []driver.Change
	wait    driver.Wait
	current value.Value
}

// Update changes a server in place. Metadata, NICs and their groups go before a rebuild, so
// that the new system finds them when it boots.
func (s *Server) Update(ctx context.Context, object driver.Object, changes []driver.Change, wait driver.Wait) error {
	u := &update{Server: s, object: object, changes: changes, wait: wait}
	for _, step := range []func(context.Context) error{u.settle, u.resize, u.rename, u.setMetadata, u.setTags, u.replug, u.regroup, u.rebuild, u.setPassword} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) changed(property string) bool {
	_, changed := openstack.Changed(u.changes, property)
	return changed
}

func (u *update) read(ctx context.Context) (err error) {
	if u.current, err = u.fetch(ctx, u.object.ID); err == nil && u.current.IsNull() {
		return u.objects.Vanished(u.object.ID)
	}
	return err
}

// settle reads the server once it is no longer busy.
func (u *update) settle(ctx context.Context) error {
	if err := u.read(ctx); err != nil {
		return err
	}
	if status, _ := u.status(u.current); status != driver.Busy {
		return nil
	}
	return u.await(ctx, "")
}

// await reads the server once it is Ready, in any status but the one given.
func (u *update) await(ctx context.Context, but string) error {
	if _, err := u.wait(ctx, func(seen driver.Observation) bool { return seen.Status == driver.Ready && seen.Detail != but }); err != nil {
		return err
	}
	return u.read(ctx)
}

// has reports whether the server's flavor or image is the one with that id.
func (u *update) has(what string, id value.Value) bool {
	return value.Equal(u.current.Get(what).Get("id"), id)
}

func (u *update) resize(ctx context.Context) error {
	if !u.changed("flavor") {
		return nil
	}
	wanted := u.object.Inputs.Get("flavor")
	flavor, err := u.objects.Names.Resolve(ctx, openstack.Flavors, wanted)
	if err != nil {
		return err
	}
	if err := u.confirmResize(ctx); err != nil {
		return err
	}
	if u.has("flavor", flavor) {
		if strings.HasSuffix(u.object.Note, " "+flavor.Text()) {
			return nil
		}
		return u.forgetConsole() // any note is of a resize that did not happen
	}
	if err := u.noteConsole(ctx, flavor); err != nil {
		return err
	}
	if err := u.act(ctx, u.object.ID, "resize", need{}, openstack.Wrap("resize", openstack.Wrap("flavorRef", flavor))); err != nil {
		return err
	}
	if err := u.await(ctx, ""); err != nil {
		return err
	}
	if !u.has("flavor", flavor) {
		return fmt.Errorf("cannot resize the server to %s: Nova gave up and kept the old flavor, most likely for want of a host with room; "+
			"try again, or set flavor_update_policy to REPLACE", wanted)
	}
	return u.confirmResize(ctx)
}

func (u *update) confirmResize(ctx context.Context) error {
	if u.current.Get("status").Text() != verifyResize {
		return nil
	}
	err := u.act(ctx, u.object.ID, "confirm the resize of", need{}, openstack.Wrap("confirmResize", value.Null))
	if rest.IsDeclined(err) {
		// The cloud may have confirmed it first.
		if readErr := u.settle(ctx); readErr != nil || u.current.Get("status").Text() != verifyResize {
			return readErr
		}
	}
	if err != nil {
		return err
	}
	return u.await(ctx, verifyResize)
}

func (u *update) rename(ctx context.Context) error {
	if !u.changed("name") {
		return nil
	}
	body := openstack.Wrap("server", openstack.Wrap("name", openstack.NameOf(u.object)))
	_, err := u.call(ctx, u.object.ID, need{}, rest.Call{What: "rename", Method: http.MethodPut, Body: body})
	return err
}

func (u *update) setMetadata(ctx context.Context) error {
	return u.objects.SetMetadata(ctx, u.object, u.changes, u.current)
}

func (u *update) setTags(ctx context.Context) error {
	change, changed := openstack.Changed(u.changes, "tags")
	tags := openstack.MergeTags(u.current.Get("tags"), change, u.object.Inputs.Get("tags"))
	if !changed || tags.Len()+u.current.Get("tags").Len() == 0 {
		return nil
	}
	_, err := u.call(ctx, u.object.ID, need{"tags", tagsVersion}, rest.Call{
		What: "tag", Method: http.MethodPut, Path: []string{"tags"}, Body: openstack.Wrap("tags", tags),
	})
	return err
}

// rebuild wipes the root disk, so it does nothing if the image is only spelt
// another way, and never moves to a newer image of an unchanged name.
func (u *update) rebuild(ctx context.Context) error {
	inputs, newData := u.object.Inputs, u.changed("user_data")
	if !u.changed("image") && !newData {
		return nil
	}
	if !schema.IsSet(inputs.Get("image")) || !schema.IsSet(u.current.Get("image")) {
		return errors.New("cannot rebuild a server that boots from a volume; have it replaced, with the update policy REPLACE")
	}
	image, err := u.current.Get("image").Get("id"), error(nil)
	if u.changed("image") {
		if image, err = u.objects.Names.Resolve(ctx, openstack.Images, inputs.Get("image")); err != nil || u.has("image", image) && !newData {
			return err
		}
	}
	var body openstack.Body
	var n need
	body.Put("imageRef", image)
	body.PutSet("adminPass", inputs.Get("admin_pass"))
	if inputs.Get("image_update_policy").Text() == "REBUILD_PRESERVE_EPHEMERAL" {
		body.Put("preserve_ephemeral", value.Bool(true))
	}
	// Nova does not keep the files, and the rebuild wipes them.
	files := personalityOf(inputs)
	if body.PutSet("personality", files); newData && files.Len() > 0 {
		return errors.New("cannot rebuild with both new user_data and personality; set user_data_update_policy to REPLACE")
	}
	if newData {
		userData, err := userDataOf(inputs)
		if err != nil {
			return err
		}
		body.Put("user_data", userData)
		n = need{"user_data_update_policy REBUILD", rebuildUserDataVersion}
	}
	if err := u.act(ctx, u.object.ID, "rebuild", n, openstack.Wrap("rebuild", body.Value())); err != nil {
		return err
	}
	// Unlike a resize, it deletes the log along with the disk.
	if err := u.forgetConsole(); err != nil {
		return err
	}
	if err := u.await(ctx, ""); err != nil || u.has("image", image) {
		return err
	}
	return fmt.Errorf("cannot rebuild the server from %s: Nova gave up and kept the old image; try again, or set image_update_policy to REPLACE",
		inputs.Get("image"))
}

func (u *update) setPassword(ctx context.Context) error {
	password := u.object.Inputs.Get("admin_pass")
	if !u.changed("admin_pass") || !schema.IsSet(password) {
		return nil
	}
	return u.act(ctx, u.object.ID, "change the password of", need{}, openstack.Wrap("changePassword", openstack.Wrap("adminPass", password)))
}
