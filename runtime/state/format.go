package state

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// This file is the stored form, which docs/state.md describes. Every release
// must read what any earlier one wrote. A change that an earlier release would
// misread, or lose by writing a record back, needs a new version.
const formatVersion = 1

// The keys of the records.
const (
	headerKey     = "header"
	paramsKey     = "params"
	removedKey    = "removed"
	outputsKey    = "outputs"
	tracesKey     = "traces"
	originKey     = "origin"
	objectPrefix  = "object/"
	joinPrefix    = "join/"
	remnantPrefix = "remnant/"
)

// A record is a checksum of its key and body, and then the body, which is JSON.
const checksumSize = 8

func checksum(key string, body []byte) uint64 {
	h := sha256.New()
	h.Write(append([]byte(key), 0))
	h.Write(body)
	return binary.BigEndian.Uint64(h.Sum(nil))
}

func frame[T any](key string, content T) (record []byte, sum uint64) {
	body, err := json.Marshal(content)
	if err != nil {
		panic(fmt.Sprintf("encoding the record %s: %v", key, err)) // every stored type encodes
	}
	sum = checksum(key, body)
	return append(binary.BigEndian.AppendUint64(nil, sum), body...), sum
}

func unframe(key string, record []byte) (body []byte, sum uint64, ok bool) {
	if len(record) < checksumSize {
		return nil, 0, false
	}
	body, sum = record[checksumSize:], binary.BigEndian.Uint64(record)
	return body, sum, sum == checksum(key, body)
}

type storedHeader struct {
	Format  int    `json:"format"`
	Stack   string `json:"stack"`
	Lineage string `json:"lineage"`
	Serial  uint64 `json:"serial"`
	Cloud   string `json:"cloud,omitempty"`
	Project string `json:"project,omitempty"`
	Region  string `json:"region,omitempty"`
	// MadeFrom is the host and the path of a template.
	MadeFrom string `json:"made_from,omitempty"`
	// Key is the data key, sealed with age.
	Key []byte `json:"key,omitempty"`
	// OtherKeys is the same under other keys, while a rekey is unfinished.
	OtherKeys [][]byte `json:"other_keys,omitempty"`
	// Sum is the exclusive or of the checksums of all other records, so one that
	// is missing, extra or out of date is noticed.
	Sum uint64 `json:"sum,string"`
}

type storedObject struct {
	Address graph.Address `json:"address"`
	// Marker is the text that was sent.
	Marker  string `json:"marker"`
	Type    string `json:"type"`
	FoundBy string `json:"found_by,omitempty"`
	Phase   string `json:"phase"`
	Name    string `json:"name,omitempty"`
	// ID may be secret, since the id of some objects is their name.
	ID           storedValue       `json:"id"`
	Inputs       value.Value       `json:"inputs,omitzero"`
	Fingerprints map[string]string `json:"fingerprints,omitempty"`
	Changing     []string          `json:"changing,omitempty"`
	Tried        value.Value       `json:"tried,omitzero"`
	Note         string            `json:"note,omitempty"`
	Attributes   storedValue       `json:"attributes"`
	Inherited    value.Value       `json:"inherited,omitzero"`
	Claims       []string          `json:"claims,omitempty"`
	Needs        []string          `json:"needs,omitempty"`
	Protect      bool              `json:"protect,omitempty"`
	Retain       bool              `json:"retain,omitempty"`
	TimeoutMS    int64             `json:"timeout_ms,omitempty"`
	Failed       bool              `json:"failed,omitempty"`
	Incomplete   bool              `json:"incomplete,omitempty"`
	Deleting     bool              `json:"deleting,omitempty"`
	Recovered    bool              `json:"recovered,omitempty"`
	SentAt       time.Time         `json:"sent_at,omitzero"`
	Resent       bool              `json:"resent,omitempty"`
	Key          string            `json:"key,omitempty"`
	Before       []string          `json:"before,omitempty"`
}

type storedRemnant struct {
	Type     string `json:"type"`
	Retained string `json:"retained,omitempty"`
	Doubt    bool   `json:"doubt,omitempty"`
}

type storedParam struct {
	Given       bool        `json:"given,omitempty"`
	Value       value.Value `json:"value,omitzero"`
	Fingerprint string      `json:"fingerprint,omitempty"`
}

type storedOutput struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Unknown     bool   `json:"unknown,omitempty"`
	Stale       bool   `json:"stale,omitempty"`
	storedValue
}

// storedValue is a value as it is, or sealed if any part of it is secret.
type storedValue struct {
	Value value.Value `json:"value,omitzero"`
	// Sealed holds a markedValue.
	Sealed []byte `json:"sealed,omitempty"`
}

// markedValue is a value that keeps which of its parts are secret.
type markedValue struct {
	// Value is set where all of the value is public, or all of it Secret.
	Value  value.Value `json:"value,omitzero"`
	Secret bool        `json:"secret,omitempty"`
	// Otherwise it is a string of Spans, a list of Items, or a map with Keys too.
	Spans []markedValue `json:"spans,omitempty"`
	Items []markedValue `json:"items,omitempty"`
	Keys  []string      `json:"keys,omitempty"`
}

func mark(v value.Value) markedValue {
	if v.IsSecret() || !v.HasSecret() {
		return markedValue{Value: v, Secret: v.IsSecret()}
	}
	marked := markedValue{Keys: v.Keys()}
	for _, span := range v.Spans() {
		marked.Spans = append(marked.Spans, markedValue{Value: value.String(span.Text), Secret: span.Secret})
	}
	for _, item := range v.Items() {
		marked.Items = append(marked.Items, mark(item))
	}
	return marked
}

func (m markedValue) value() value.Value {
	items := make([]value.Value, len(m.Items))
	for i, item := range m.Items {
		items[i] = item.value()
	}
	switch {
	case m.Spans != nil:
		spans := make([]value.Span, len(m.Spans))
		for i, span := range m.Spans {
			spans[i] = value.Span{Text: span.Value.Text(), Secret: span.Secret}
		}
		return value.Spans(spans...)
	case m.Keys != nil:
		entries := make([]value.Entry, len(m.Keys))
		for i, key := range m.Keys {
			entries[i] = value.Entry{Key: key, Value: items[i]}
		}
		return value.Map(entries...)
	case m.Items != nil:
		return value.List(items...)
	}
	return m.Value.SecretIf(m.Secret)
}

func (k *dataKey) store(v value.Value) storedValue {
	if !v.HasSecret() {
		return storedValue{Value: v}
	}
	text, _ := json.Marshal(mark(v)) // a value always encodes
	return storedValue{Sealed: k.seal(text)}
}

func (k *dataKey) load(stored storedValue) (value.Value, error) {
	if stored.Sealed == nil {
		return stored.Value, nil
	}
	var marked markedValue
	text, err := k.open(stored.Sealed)
	if err == nil {
		err = json.Unmarshal(text, &marked)
	}
	return marked.value(), err
}

func (k *dataKey) storeObject(o Object) storedObject {
	return storedObject{
		Address: o.Address, Marker: o.Marker.String(), Type: o.Type, FoundBy: string(o.FoundBy),
		Phase: string(o.Phase), Name: o.Name, ID: k.store(o.MarkedID()),
		Inputs: o.Inputs.Masked, Fingerprints: o.Inputs.Fingerprints, Changing: o.Changing, Tried: o.Tried, Note: o.Note,
		Attributes: k.store(o.Attributes), Inherited: o.Inherited, Claims: o.Claims, Needs: o.Needs,
		Protect: o.Protect, Retain: o.Retain, TimeoutMS: o.Timeout.Milliseconds(),
		Failed: o.Failed, Incomplete: o.Incomplete, Deleting: o.Deleting, SentAt: o.SentAt.UTC(), Resent: o.Resent,
		Key: o.Key, Before: o.Before, Recovered: o.Recovered,
	}
}

func (k *dataKey) loadObject(body []byte) (Object, error) {
	var o storedObject
	err := json.Unmarshal(body, &o)
	id, idErr := k.load(o.ID)
	attributes, attributesErr := k.load(o.Attributes)
	return Object{
		Address: o.Address, Marker: driver.ParseMarker(o.Marker), Type: o.Type, FoundBy: schema.FoundBy(o.FoundBy),
		Phase: Phase(o.Phase), Name: o.Name, ID: id.Text(),
		Inputs: Inputs{Masked: o.Inputs, Fingerprints: o.Fingerprints}, Changing: o.Changing, Tried: o.Tried, Note: o.Note,
		Attributes: attributes, Inherited: o.Inherited, Claims: o.Claims, Needs: o.Needs,
		Protect: o.Protect, Retain: o.Retain, Timeout: time.Duration(o.TimeoutMS) * time.Millisecond,
		Failed: o.Failed, Incomplete: o.Incomplete, Deleting: o.Deleting, SentAt: o.SentAt, Resent: o.Resent,
		Key: o.Key, Before: o.Before, Recovered: o.Recovered,
	}, errors.Join(err, idErr, attributesErr)
}

func describe(store Store, name string) string {
	return fmt.Sprintf("the state of stack %q in %s", name, store)
}

// verify checks that records are the whole of a stack as it was written, and returns their header.
func verify(what, name string, records Records) (header storedHeader, _ error) {
	body, _, ok := unframe(headerKey, records[headerKey])
	var version struct{ Format int }
	if ok && json.Unmarshal(body, &version) == nil && version.Format > formatVersion {
		return header, fmt.Errorf("%s has format %d, and this stackc reads up to format %d; upgrade stackc", what, version.Format, formatVersion)
	}
	if !ok || json.Unmarshal(body, &header) != nil || header.Format < 1 || header.Stack != name {
		return header, damaged(what, "its header is missing or altered")
	}
	var total uint64
	for key, record := range records {
		if key == headerKey {
			continue
		}
		_, sum, ok := unframe(key, record)
		if !ok {
			return header, damaged(what, "a record has been altered")
		}
		total ^= sum
	}
	if total != header.Sum {
		return header, damaged(what, "a record is missing or out of date")
	}
	return header, nil
}

// decode fills s from its records.
func (s *Stack) decode(records Records) (err error) {
	what := describe(s.keeper.store, s.Name())
	if s.header, err = verify(what, s.Name(), records); err != nil {
		return err
	}
	if s.header.Key != nil {
		if s.key, err = s.keeper.unwrap(s.header); err != nil {
			return err
		}
	}
	for key, record := range records {
		if key == headerKey {
			continue
		}
		s.sums[key] = binary.BigEndian.Uint64(record)
		if err := s.decodeRecord(key, record[checksumSize:]); errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("%s has a record %q, which a later release wrote; upgrade stackc", what, key)
		} else if err != nil {
			return damaged(what, "the record "+key+" cannot be read")
		}
	}
	return nil
}

func (s *Stack) decodeRecord(key string, body []byte) (err error) {
	kind, id, _ := strings.Cut(key, "/")
	switch {
	case kind+"/" == objectPrefix:
		s.objects[id], err = s.key.loadObject(body)
	case kind+"/" == joinPrefix:
		var needs []string
		err = json.Unmarshal(body, &needs)
		s.joins[id] = needs
	case kind+"/" == remnantPrefix:
		var r storedRemnant
		err = json.Unmarshal(body, &r)
		s.remnants[id] = Remnant{Token: id, Type: r.Type, Retained: r.Retained, Doubt: r.Doubt}
	case key == removedKey:
		err = json.Unmarshal(body, &s.removed)
	case key == originKey:
		err = json.Unmarshal(body, &s.origin)
	case key == tracesKey:
		err = json.Unmarshal(body, &s.traces)
	case key == paramsKey:
		var params map[string]storedParam
		err = json.Unmarshal(body, &params)
		for name, p := range params {
			s.params[name] = Param(p)
		}
	case key == outputsKey:
		err = s.decodeOutputs(body)
	default:
		err = errors.ErrUnsupported
	}
	return err
}

func (s *Stack) decodeOutputs(body []byte) error {
	var outputs []storedOutput
	if err := json.Unmarshal(body, &outputs); err != nil {
		return err
	}
	for _, o := range outputs {
		v, err := s.key.load(o.storedValue)
		if err != nil {
			return err
		}
		if o.Unknown {
			v = value.Unknown(value.AnyKind, "")
		}
		s.outputs = append(s.outputs, Output{Name: o.Name, Description: o.Description, Value: v, Stale: o.Stale})
	}
	return nil
}
