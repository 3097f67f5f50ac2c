package sim

import (
	"container/list"
	"encoding/json"
	"iter"
)

// table holds the rows of one kind by id, in the order of their creation.
// Whoever changes a row calls put, so that it is saved.
type table[T any] struct {
	name  string
	store *store
	byID  map[string]*list.Element
	order list.List
	last  uint64
}

type record[T any] struct {
	Sequence uint64
	ID       string
	Row      *T
}

// open fills the table from the store.
func (t *table[T]) open(s *store, name string) error {
	t.name, t.store, t.byID = name, s, map[string]*list.Element{}
	return s.each(name, func(data []byte) error {
		r := new(record[T])
		if err := json.Unmarshal(data, r); err != nil {
			return err
		}
		t.byID[r.ID], t.last = t.order.PushBack(r), r.Sequence
		return nil
	})
}

func (t *table[T]) len() int { return len(t.byID) }

// get returns nil if there is no such row.
func (t *table[T]) get(id string) *T {
	if element := t.byID[id]; element != nil {
		return element.Value.(*record[T]).Row
	}
	return nil
}

func (t *table[T]) put(id string, row *T) {
	if t.byID[id] == nil {
		t.last++
		t.byID[id] = t.order.PushBack(&record[T]{Sequence: t.last, ID: id})
	}
	r := t.byID[id].Value.(*record[T])
	r.Row = row
	t.store.stage(t.name, r.Sequence, r)
}

func (t *table[T]) remove(id string) {
	if element := t.byID[id]; element != nil {
		delete(t.byID, id)
		t.store.stage(t.name, t.order.Remove(element).(*record[T]).Sequence, nil)
	}
}

func (t *table[T]) all() iter.Seq2[string, *T] { return t.after("", false) }

func (t *table[T]) ids() (ids []string) {
	for id := range t.all() {
		ids = append(ids, id)
	}
	return ids
}

// after yields the rows that follow marker, which is an id in the table or "".
func (t *table[T]) after(marker string, newestFirst bool) iter.Seq2[string, *T] {
	return func(yield func(string, *T) bool) {
		element, step := t.order.Front(), (*list.Element).Next
		if newestFirst {
			element, step = t.order.Back(), (*list.Element).Prev
		}
		if marker != "" {
			element = step(t.byID[marker])
		}
		for ; element != nil; element = step(element) {
			if r := element.Value.(*record[T]); !yield(r.ID, r.Row) {
				return
			}
		}
	}
}

// find returns the oldest row that matches, or nil.
func (t *table[T]) find(match func(*T) bool) *T {
	for _, row := range t.all() {
		if match(row) {
			return row
		}
	}
	return nil
}
