package state_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

var (
	workers  = graph.Address{}.Child("workers")
	target   = driver.Target{Cloud: "https://cloud.test", ProjectID: "p", Region: "r"}
	password = value.String("hunter22").Secret()
	script   = value.Spans(value.Span{Text: "login "}, value.Span{Text: "hunter22", Secret: true})
	inputs   = value.Map(
		value.Entry{Key: "user_data", Value: script},
		value.Entry{Key: "flavor", Value: value.String("small")},
		value.Entry{Key: "metadata", Value: value.Map(
			value.Entry{Key: "b", Value: value.List(password, value.Null, value.Bool(true))},
			value.Entry{Key: "a", Value: value.List(value.Int(1), value.Float(1.5))},
		)},
	)
	outputs = []state.Output{
		{Name: "all", Description: "Everything.", Value: inputs},
		{Name: "later", Value: value.Unknown(value.AnyKind, "")},
		{Name: "nothing"},
	}
)

// sample has something in every field of the first fixture.
func sample(s *state.Stack) state.Object {
	return state.Object{
		Marker:  driver.Marker{Token: "t1", Lineage: s.Lineage(), Stack: "demo", Address: "old[0]"},
		Address: workers.Member("a b").Child("server"), Type: "T::Server", FoundBy: schema.ByNewID, Phase: state.Pending,
		ID: "hunter22", Name: "demo-old-0", Inputs: s.RecordInputs(inputs, state.Inputs{}, nil), Changing: []string{"flavor"},
		Attributes: value.Map(value.Entry{Key: "id", Value: password}, value.Entry{Key: "ip", Value: value.String("10.0.0.1")}),
		Claims:     []string{s.Fingerprint(value.String("port"))}, Needs: []string{state.JoinID([]string{"t2", "t3"})},
		Protect: true, Retain: true, Timeout: time.Minute, Failed: true, Incomplete: true,
		SentAt: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), Resent: true,
		Key: s.Fingerprint(password), Before: []string{s.Fingerprint(value.String("id0"))},
	}
}

func writeSample(t *testing.T, folder state.Folder, key string) {
	s := open(t, folder, "demo", key)
	o := sample(s)
	must(t, s.Save(func(e *state.Edit) {
		e.Bind(target)
		e.Put(o)
		e.PutJoins(map[string][]string{o.Needs[0]: {"t2", "t3"}})
		e.Release(state.Object{Marker: driver.Marker{Token: "t4"}, Type: "T::Net", FoundBy: schema.ByMarker, ID: "id4", Resent: true}, true)
		e.SetParams([]graph.Param{{Name: "size", Value: value.Int(3), Given: true}, {Name: "password", Value: password, Hidden: true, Given: true}})
		e.SetRemoved(map[graph.Address][]string{workers: {"1"}})
		e.SetOutputs(outputs)
	}))
	must(t, s.Close())
}

func checkSample(t *testing.T, s *state.Stack) {
	t.Helper()
	same := func(got, want any) {
		t.Helper()
		values := cmp.Comparer(func(a, b value.Value) bool {
			return bytes.Equal(a.JSON(), b.JSON()) && bytes.Equal(a.Masked().JSON(), b.Masked().JSON())
		})
		if diff := cmp.Diff(want, got, values, cmpopts.EquateComparable(graph.Address{})); diff != "" {
			t.Error(diff)
		}
	}
	o := sample(s)
	same(s.Objects(), []state.Object{o})
	same(s.Target(), target)
	same(s.Joins(), map[string][]string{o.Needs[0]: {"t2", "t3"}})
	same(s.Remnants()["t4"], state.Remnant{Token: "t4", Type: "T::Net", Retained: s.Fingerprint(value.String("id4")), Doubt: true})
	same(s.GivenParams(), map[string]value.Value{"size": value.Int(3)})
	same(s.SameParam(s.Params()["password"], password), true)
	same(s.Prior()(workers), graph.Membership{Members: []graph.Member{{Key: "a b", Failed: true}}, Removed: []string{"1"}})
	same(s.Outputs(), outputs)
}

// The files in testdata were written by the release that brought each format in,
// and are never written again. Their key guards nothing else.
func TestFormat1StillOpens(t *testing.T) {
	checkSample(t, read(t, state.Folder("testdata/format1")))
}

func importFixture(t *testing.T, name string) *state.Stack {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	key, err := os.ReadFile("testdata/format1/key")
	must(t, err)
	exported, err := state.ParseExport(text)
	must(t, err)
	folder := newFolder(t)
	must(t, exported.Import(t.Context(), folder, state.ImportOptions{SourceKey: string(key)}))
	return read(t, folder)
}

// The exports have the fields of format 1 that the folder does not.
func TestFormat1ExportStillImports(t *testing.T) {
	s := importFixture(t, "format1-export.json")
	if o := s.Objects()[0]; !o.Deleting || o.Tried.Text() != "login ******" || o.ID != "hunter22" {
		t.Errorf("the object is %+v", o)
	}
	if output := s.Outputs()[0]; !output.Stale || output.Value.Text() != "hunter22" {
		t.Errorf("the output is %+v", output)
	}
	if scrubbed := s.Secrets().Scrub("no hunter22 here"); scrubbed != "no ****** here" {
		t.Errorf("the hidden param is not recognised: %s", scrubbed)
	}
}

// This one is in the middle of a rekey, and only its second key is known.
func TestFormat1AdoptionStillImports(t *testing.T) {
	s := importFixture(t, "format1-adopted.json")
	want := state.Origin{
		Name: "web", ID: "heat-1", Released: true, Nested: map[graph.Address]state.NestedStack{workers: {Name: "web-workers", ID: "heat-2"}},
		Stamps: map[string]state.Stamp{"heat-1": {Updated: "2027-01-02T03:04:05Z", Content: s.Fingerprint(value.String("content").Secret())}},
	}
	if diff := cmp.Diff(want, s.Origin()); diff != "" {
		t.Error(diff)
	}
	if o := s.Objects()[0]; !o.Recovered || o.Note != "noted" || o.Inherited.Get("port1").Text() != "nic" {
		t.Errorf("the object is %+v", o)
	}
	if output := s.Outputs()[0]; output.Description != "Not yet." || !output.Value.IsUnknown() {
		t.Errorf("the output is %+v", output)
	}
	if place := s.MadeFrom(); place != "laptop:/srv/demo/demo.kdsl" {
		t.Errorf("it was made from %q", place)
	}
}

func TestRoundTripHidesSecrets(t *testing.T) {
	folder := newFolder(t)
	writeSample(t, folder, "")
	checkSample(t, read(t, folder))
	for name, data := range files(t, folder) {
		if bytes.Contains(data, []byte("hunter22")) {
			t.Errorf("%s holds the secret", name)
		}
	}
}

func TestNewerFormat(t *testing.T) {
	folder := newFolder(t)
	const header = `{"format":2,"serial":"another shape"}`
	sum := sha256.Sum256([]byte("header\x00" + header))
	w, err := folder.Lock(t.Context(), "demo")
	must(t, err)
	must(t, errors.Join(w.Write(state.Records{"header": append(sum[:8], header...)}), w.Close()))
	_, err = state.Read(t.Context(), folder, "demo", "")
	mustFail(t, err, "has format 2, and this stackc reads up to format 1; upgrade stackc")
}

// Whole state that a later release wrote must not send its user to a backup.
func TestUnknownRecord(t *testing.T) {
	folder := newFolder(t)
	frame := func(key, body string) []byte {
		sum := sha256.Sum256([]byte(key + "\x00" + body))
		return append(sum[:8], body...)
	}
	novel := frame("novel", "{}")
	header := frame("header", fmt.Sprintf(`{"format":1,"stack":"demo","sum":"%d"}`, binary.BigEndian.Uint64(novel)))
	w, err := folder.Lock(t.Context(), "demo")
	must(t, err)
	must(t, errors.Join(w.Write(state.Records{"header": header, "novel": novel}), w.Close()))
	_, err = state.Read(t.Context(), folder, "demo", "")
	mustFail(t, err, "upgrade stackc")
}

func TestKeys(t *testing.T) {
	identity, err := age.GenerateX25519Identity()
	must(t, err)
	for _, key := range []string{"# created by age-keygen\r\n" + identity.String() + "\r\n", "a passphrase"} {
		folder := newFolder(t)
		writeSample(t, folder, key)
		s, err := state.Read(t.Context(), folder, "demo", key)
		must(t, err)
		checkSample(t, s)
		for wrong, want := range map[string]string{"": "there is no key", "another": "is not the key", identity.String()[:40]: "whole age key"} {
			_, err = state.Read(t.Context(), folder, "demo", wrong)
			mustFail(t, err, want)
		}
	}
}

func TestDestroyedStackNeedsNoKey(t *testing.T) {
	folder := newFolder(t)
	writeSample(t, folder, "")
	s := open(t, folder, "demo", "")
	must(t, s.Save(func(e *state.Edit) { e.Remove("t1"); e.Reset() }))
	must(t, os.Remove(filepath.Join(string(folder), "key")))
	if read(t, folder).Lineage() != s.Lineage() {
		t.Error("the lineage is lost")
	}
}

func TestInputsAreComparedByContent(t *testing.T) {
	s := read(t, newFolder(t))
	pair := func(a, b string, first, second value.Value) value.Value {
		return value.Map(value.Entry{Key: a, Value: first}, value.Entry{Key: b, Value: second})
	}
	for _, c := range []struct {
		old, now value.Value
		same     bool
	}{
		{script, script.Public(), true},
		{script.Public(), script.Secret(), true},
		{pair("a", "b", password, value.Int(1)), pair("b", "a", value.Float(1), password), true},
		{value.String("\xff"), value.String("\xff"), true},
		{value.String("\xff"), value.String("\xfe"), false},
		{script, script.Masked(), false},
		{value.Int(1).Secret(), value.String("1").Secret(), false},
		{value.String("<x>").Secret(), value.Unknown(value.StringKind, "x"), false},
	} {
		recorded := s.RecordInputs(value.Map(value.Entry{Key: "p", Value: c.old}), state.Inputs{}, nil)
		if s.SameInput(recorded, "p", c.now) != c.same {
			t.Errorf("%s and %s: want same to be %v", c.old.JSON(), c.now.JSON(), c.same)
		}
	}
}
