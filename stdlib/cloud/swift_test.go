package cloud_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/config"
	"github.com/stackc/stackc/stdlib/openstack/rest"
	"github.com/stackc/stackc/stdlib/sim"
	"github.com/stackc/stackc/stdlib/swift"
)

func swiftContract(t *testing.T, connect func(*testing.T) *run) {
	for name, test := range map[string]func(*run){
		"container": containerContract, "stranger": strangersContainerContract, "objects": purgeContract,
		"wait condition": waitConditionContract, "swift signal": swiftSignalContract, "crowd": crowdContract, "secrets": secretsContract,
	} {
		t.Run(name, func(t *testing.T) { test(connect(t)) })
	}
}

func TestSwiftContractOnSimulator(t *testing.T) {
	for _, dialect := range []sim.Dialect{sim.OpenStack, sim.Rackspace} {
		swiftContract(t, func(t *testing.T) *run {
			r, _ := simRun(t, sim.Config{Dialect: dialect, PageSize: 2})
			return r
		})
	}
}

// inSwift makes a request as another of the project's users might.
func (r *run) inSwift(method string, headers map[string]string, path ...string) (http.Header, error) {
	o := r.options
	settings := must(config.Load(config.Selection{Name: o.Name, Getenv: o.Getenv, CloudsYAML: o.CloudsYAML}))
	service := must(must(openstack.Open(r.Context(), settings, nil, "test", nil)).Swift())
	header, _, err := service.Exchange(r.Context(), rest.Call{What: "test", Method: method, Path: path}, headers)
	return header, err
}

func containerContract(r *run) {
	c := r.create(swift.ContainerType, `{'X-Container-Read': '.r:*', 'X-Container-Meta': {'old': 1, 'Web_Index': 'a', 'Temp-URL-Key': 'k3y'}}`)
	r.again().check(c)
	seen := r.get(c).Attributes
	head := seen.Get("HeadContainer")
	r.equal("the metadata", value.List(head.Get("x-container-read"), head.Get("x-container-meta-old"), head.Get("x-container-meta-web-index")), `['.r:*', '1', 'a']`)
	r.equal("the id and size", value.List(seen.Get("id"), seen.Get("ObjectCount")), `['`+c.Name+`', 0]`)
	if !head.Get("x-container-meta-temp-url-key").IsSecret() || seen.Get("WebsiteURL").Text() != seen.Get("RootURL").Text()+"/"+c.Name {
		r.Errorf("the attributes are %s", seen)
	}
	r.equal("the id by @external_id", r.get(driver.Object{Type: c.Type, ID: c.Name}).Attributes.Get("id"), `'`+c.Name+`'`)
	if again := must(r.driver(c.Type).Create(r.Context(), c)); again.ID != c.ID {
		r.Errorf("sending the create again gave %s", again.ID)
	}

	must(r.inSwift(http.MethodPost, map[string]string{"X-Container-Meta-Theirs": "kept"}, c.Name))
	head = r.update(&c, `{'X-Container-Write': 'a:b', 'X-Container-Meta': {'Web_Index': 'b'}}`)
	var got []value.Value
	for _, name := range []string{"read", "write", "meta-old", "meta-web-index", "meta-theirs"} {
		got = append(got, head.Get("x-container-"+name))
	}
	r.equal("the metadata", value.List(got...), `[null, 'a:b', null, 'b', 'kept']`)

	// A replacement by another name stands beside it.
	r.check(r.create(swift.ContainerType, `{'name': '`+c.Name+` é?%'}`))
	r.check(c)
}

func strangersContainerContract(r *run) {
	c := r.create(swift.ContainerType, `{'PurgeOnDelete': true}`)
	must(r.inSwift(http.MethodDelete, nil, c.Name))
	must(r.inSwift(http.MethodPut, nil, c.Name))
	must(r.inSwift(http.MethodPut, nil, c.Name, "theirs"))

	_, err := r.driver(c.Type).Create(r.Context(), c)
	mentions(r, err, "already has a container named", "@external_id")
	mentions(r, r.send(c, r.change(&c, `{}`)), "no longer exists")
	r.remove(c)
	if header := must(r.inSwift(http.MethodGet, nil, c.Name)); header.Get("X-Container-Meta-Stackc") != "" {
		r.Error("the stranger's container was marked")
	}
	must(r.inSwift(http.MethodDelete, nil, c.Name, "theirs"))
	must(r.inSwift(http.MethodDelete, nil, c.Name))
}

func purgeContract(r *run) {
	c := r.create(swift.ContainerType, `{}`)
	for _, name := range []string{"a", "dir/b", "c d?", "..", "e//f/"} {
		must(r.inSwift(http.MethodPut, nil, c.Name, name))
	}
	_, err := r.driver(c.Type).Delete(r.Context(), c)
	mentions(r, err, "not empty (objects: 5)", "PurgeOnDelete")
	r.update(&c, `{'PurgeOnDelete': true}`)
	r.remove(c)
}

// put plays a guest, which has only the URL.
func (r *run) put(address, body string) int {
	r.Helper()
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(r.Context(), http.MethodPut, address, strings.NewReader(body))))
	r.ok(err)
	r.ok(response.Body.Close())
	return response.StatusCode
}

func (r *run) signal(handle driver.Object, bodies ...string) {
	r.Helper()
	for _, body := range bodies {
		if status := r.put(r.get(handle).Attributes.Get("endpoint").Text(), strings.ReplaceAll(body, "'", `"`)); status != http.StatusCreated {
			r.Fatalf("the signal got %d", status)
		}
	}
}

// hears requires a wait for count signals to have that status, and that data or detail.
func (r *run) hears(typeName string, handle driver.Object, count int64, status driver.Status, want string) {
	r.Helper()
	inputs := parse(`{'timeout': 1}`).With("count", value.Int(count)).With("handle", r.get(handle).Attributes.Get("id"))
	seen := must(r.cloud.Generator(typeName).(driver.Listener).Listen(r.Context(), driver.Object{Type: typeName, Inputs: inputs}))
	if got := seen.Detail + seen.Attributes.Get("data").Text(); seen.Status != status || !strings.HasSuffix(got, want) {
		r.Errorf("heard %q with status %d, want %q with %d", got, seen.Status, want, status)
	}
}

func waitConditionContract(r *run) {
	const wait = swift.WaitConditionType
	h, other := r.create(swift.WaitHandleType, `{}`), r.create(swift.WaitHandleType, `{'signal_transport': 'TEMP_URL_SIGNAL'}`)
	r.again().check(h)
	attributes := r.get(h).Attributes
	address := attributes.Get("endpoint").Text()
	if curl := attributes.Get("curl_cli"); !curl.IsSecret() || curl.Text() != "curl -i -X PUT --data-binary '' '"+strings.Replace(address, "?", "-'$(hostname)'?", 1)+"'" {
		r.Errorf("curl_cli is %s", curl.Text())
	}
	for _, wrong := range []string{
		strings.Replace(address, "/signal?", "/other?", 1), strings.Replace(address, h.ID, other.ID, 1), strings.Replace(address, "=2147483647", "=2147483646", 1),
	} {
		if status := r.put(wrong, ""); status != http.StatusUnauthorized {
			r.Errorf("an altered URL got %d", status)
		}
	}
	r.hears(wait, h, 1, driver.Busy, "0 of 1 received")
	r.signal(h, `{'status': 'DONE'}`)
	r.hears(wait, h, 1, driver.Busy, "0 of 1 received; one was ignored that has a status other than SUCCESS or FAILURE")
	r.ok(r.driver(h.Type).(driver.Mailbox).Empty(r.Context(), h))

	r.signal(h, "", "", `&{'id': 'a', 'data': 'old'}`, `{'status': 'SUCCESS', 'data': {'z': 1, 'é': [true]}}`, `{'id': 'a', 'data': 'new', 'reason': 'up'}`)
	r.hears(wait, h, 5, driver.Busy, "4 of 5 received - Signal 1 received;Signal 2 received;up;Signal 4 received")
	r.hears(wait, h, 4, driver.Ready, `{"1": null, "2": null, "a": "new", "4": {"z": 1, "\u00e9": [true]}}`)
	r.hears(wait, other, 1, driver.Busy, "0 of 1 received")
	r.signal(h, `{'status': 'FAILURE', 'reason': 'no disk'}`, `{'status': 'FAILURE'}`)
	r.hears(wait, h, 1, driver.Failed, "no disk;Signal 6 received")

	r.remove(h)
	if status := r.put(address, ""); status < http.StatusBadRequest {
		r.Errorf("the URL of a deleted handle got %d", status)
	}
}

func swiftSignalContract(r *run) {
	const wait = swift.SignalType
	h := r.create(swift.SignalHandleType, `{}`)
	r.again().check(h)
	r.signal(h, `{'id': 7, 'status': 'FAILURE'}`, "", `{'id': 7, 'data': 'x', 'extra': 1}`)
	r.hears(wait, h, 3, driver.Busy, "2 of 3 received - Signal 2 received;Signal 7 received")
	r.hears(wait, h, 2, driver.Ready, `{"2": null, "7": "x"}`)
	r.signal(h, "all done")
	r.hears(wait, h, 2, driver.Failed, "is not a JSON object")
}

// crowdContract has many hosts signal at once, and one of them twice.
func crowdContract(r *run) {
	h := r.create(swift.WaitHandleType, `{}`)
	address := r.get(h).Attributes.Get("endpoint").Text()
	var hosts sync.WaitGroup
	for _, host := range []string{"a", "b", "c", "d", "e", "f", "g", "$(hostname)"} {
		hosts.Go(func() { r.put(strings.Replace(address, "?", "-"+host+"?", 1), "") })
	}
	hosts.Wait()
	r.put(strings.Replace(address, "?", "-a?", 1), `{"data": "last"}`)
	r.hears(swift.WaitConditionType, h, 9, driver.Ready, `"8": null, "9": "last"}`)
}

func TestSignalIsNotCountedTwiceWhileSwiftCopiesIt(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	h := r.create(swift.WaitHandleType, `{}`)
	r.signal(h, "")
	version := "006signal/" + must(r.inSwift(http.MethodGet, nil, h.ID, "signal")).Get("X-Timestamp")
	must(r.inSwift(http.MethodPut, nil, h.ID, version))
	r.hears(swift.WaitConditionType, h, 2, driver.Busy, "1 of 2 received - Signal 1 received")
}

func TestSignalKeepsNumbersOfAnySize(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	h := r.create(swift.WaitHandleType, `{}`)
	r.signal(h, `{'data':{'n':[18446744073709551616,1e3],'é':{}}}`, `{'id': 98765432109876543210, 'data': -99999999999999999999}`)
	r.hears(swift.WaitConditionType, h, 2, driver.Ready,
		`{"1": {"n": [18446744073709551616, 1000.0], "\u00e9": {}}, "98765432109876543210": -99999999999999999999}`)
}

func TestNullIdAndReasonAreAsIfLeftOut(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	h := r.create(swift.WaitHandleType, `{}`)
	r.signal(h, `{'id': null, 'reason': null}`, `{'id': null}`)
	r.hears(swift.WaitConditionType, h, 3, driver.Busy, "2 of 3 received - Signal 1 received;Signal 2 received")
}

func TestHandleOnAnOlderSwift(t *testing.T) {
	r, _ := simRun(t, sim.Config{TempURLDigests: []string{"sha1"}, NoSwiftVersions: true, NoTempURLPrefix: true})
	h := r.create(swift.WaitHandleType, `{}`)
	r.signal(h, "")
	r.hears(swift.WaitConditionType, h, 1, driver.Ready, `{"1": null}`)
	r.hears(swift.WaitConditionType, h, 2, driver.Failed, "give each server a handle of its own")

	r, _ = simRun(t, sim.Config{TempURLDigests: []string{}})
	seen, err := r.driver(h.Type).Create(r.Context(), r.object(h.Type, `{}`))
	if mentions(t, err, "does not take temporary URLs"); seen.ID == "" {
		t.Error("the container would be orphaned")
	}
}

func TestAccountKeepsItsKey(t *testing.T) {
	r, _ := simRun(t, sim.Config{})
	r.create(swift.ContainerType, `{'X-Account-Meta': {'Temp-URL-Key': 'first', 'team': 'web'}}`)
	r.create(swift.ContainerType, `{'X-Account-Meta': {'Temp-URL-Key': 'first'}}`)
	r.create(swift.SignalHandleType, `{}`)
	_, err := r.driver(swift.ContainerType).Create(r.Context(), r.object(swift.ContainerType, `{'X-Account-Meta': {'temp_url_key': 'second'}}`))
	mentions(t, err, "already has another X-Account-Meta-Temp-Url-Key")
	if header := must(r.inSwift(http.MethodGet, nil)); header.Get("X-Account-Meta-Temp-Url-Key") != "first" || header.Get("X-Account-Meta-Team") != "web" {
		t.Errorf("the account has %v", header)
	}
}

func TestContainerRefusesWhatAHeaderCannotHold(t *testing.T) {
	r, simulated := simRun(t, sim.Config{})
	for properties, want := range map[string]string{
		`{'name': 'a/b'}`:                           "no slash",
		`{'X-Container-Meta': {'a b': 1}}`:          `the key "a b"`,
		`{'X-Container-Meta': {'a': 'x\r\nY: z'}}`:  "on one line",
		`{'X-Container-Meta': {'STACKC_purge': 1}}`: "cannot start with stackc",
		`{'X-Container-Read': 'a\nb'}`:              "on one line",
	} {
		_, err := r.driver(swift.ContainerType).Create(r.Context(), r.object(swift.ContainerType, properties))
		mentions(t, err, want)
	}
	if left := simulated.Inventory().Containers; len(left) > 0 {
		t.Errorf("made %v", left)
	}
}
