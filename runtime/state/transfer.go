package state

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// document is a stack on its way between stores. It holds the records as they
// are stored, so their checksums and seals go with them.
type document struct {
	Format  int                       `json:"stackc_state"`
	Stack   string                    `json:"stack"`
	Records map[string]documentRecord `json:"records"`
}

type documentRecord struct {
	Checksum uint64          `json:"checksum,string"`
	Body     json.RawMessage `json:"body"`
}

// Export returns a stack as one JSON document. It needs no key, and opens no secret.
func Export(ctx context.Context, store Store, name string) ([]byte, error) {
	records, _, err := readVerified(ctx, store, name)
	if err != nil {
		return nil, err
	}
	d := document{Format: formatVersion, Stack: name, Records: map[string]documentRecord{}}
	for key, record := range records {
		body, sum, _ := unframe(key, record)
		d.Records[key] = documentRecord{Checksum: sum, Body: body}
	}
	return json.MarshalIndent(d, "", "  ")
}

// readVerified returns a stack's records unopened, and nil if it has none.
func readVerified(ctx context.Context, store Store, name string) (Records, storedHeader, error) {
	records, err := store.Read(ctx, name)
	if err != nil || records == nil {
		return nil, storedHeader{}, err
	}
	header, err := verify(describe(store, name), name, records)
	return records, header, err
}

// Exported is a document of Export that has been found whole.
type Exported struct {
	header  storedHeader
	records Records
}

// ParseExport reads and checks what Export wrote.
func ParseExport(text []byte) (*Exported, error) {
	var d document
	if json.Unmarshal(text, &d) != nil || d.Format < 1 || CheckName(d.Stack) != nil {
		return nil, errors.New("the input is not a whole document from stackc state export, so nothing was changed; export the stack again")
	}
	records := Records{}
	for key, record := range d.Records {
		framed := bytes.NewBuffer(binary.BigEndian.AppendUint64(nil, record.Checksum))
		_ = json.Compact(framed, record.Body) // a body that is missing fails its checksum
		records[key] = framed.Bytes()
	}
	header, err := verify(fmt.Sprintf("the export of stack %q", d.Stack), d.Stack, records)
	if err != nil {
		return nil, err
	}
	return &Exported{header: header, records: records}, nil
}

// Name returns the stack's name.
func (x *Exported) Name() string { return x.header.Stack }

// Cloud returns the cloud that the stack is bound to.
func (x *Exported) Cloud() string { return x.header.Cloud }

// ImportOptions are the choices that a user makes for Import.
type ImportOptions struct {
	// Key is the value of KeyVariable, and may be empty.
	Key string
	// SourceKey is what the export is sealed under, if that is not the store's key.
	SourceKey string
	// Force overwrites whatever the store has under the stack's name.
	Force bool
}

// Import puts the stack in a store, all at once, sealed under that store's key.
func (x *Exported) Import(ctx context.Context, store Store, options ImportOptions) (err error) {
	writer, err := store.Lock(ctx, x.Name())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	if !options.Force {
		if err := x.checkSupersedes(ctx, store); err != nil {
			return err
		}
	}
	if header := x.header; header.Key != nil {
		own := newKeeper(store, options.Key)
		if err := own.checkCanSeal(); err != nil {
			return err
		}
		key := openAny(header, newKeeper(store, options.SourceKey), own)
		if key == nil {
			return fmt.Errorf("stack %q has secrets, and no key here opens them; pass --key-file with the key that it was "+
				"deployed under, such as %s/key in the folder that it comes from", x.Name(), DefaultFolder)
		}
		if header.Key, err = own.wrap(key); err != nil {
			return err
		}
		header.OtherKeys = nil
		x.records[headerKey], _ = frame(headerKey, header)
	}
	if err := writer.Replace(x.records); err != nil {
		return fmt.Errorf("cannot save the state in %s: %w", store, err)
	}
	return nil
}

func (x *Exported) checkSupersedes(ctx context.Context, store Store) error {
	records, there, err := readVerified(ctx, store, x.Name())
	var why string
	switch here := x.header; {
	case errors.Is(err, ErrDamaged):
		why = "is damaged, so there is no telling which is newer"
	case err != nil || records == nil:
		return err
	case there.Lineage != here.Lineage:
		why = "belongs to another stack of that name, whose objects would be lost track of"
	case there.Serial > here.Serial:
		why = fmt.Sprintf("is newer than the export (serial %d against %d)", there.Serial, here.Serial)
	case there.Serial == here.Serial && there.Sum != here.Sum:
		why = "and the export have each changed since they were one"
	case x.lacksObjectOf(records):
		// A higher serial does not prove that the export grew out of this copy.
		why = "records objects that the export does not, which would be lost track of unless they have been deleted"
	default:
		return nil
	}
	return fmt.Errorf("%s %s; nothing was changed, and --force overwrites it", describe(store, x.Name()), why)
}

func (x *Exported) lacksObjectOf(records Records) bool {
	for key := range records {
		if strings.HasPrefix(key, objectPrefix) && x.records[key] == nil {
			return true
		}
	}
	return false
}
