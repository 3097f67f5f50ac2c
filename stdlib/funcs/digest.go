package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func algorithms() map[string]func() hash.Hash {
	return map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New,
		"sha384": sha512.New384, "sha512": sha512.New, "sha512_224": sha512.New512_224, "sha512_256": sha512.New512_256,
		"sha3_224": func() hash.Hash { return sha3.New224() },
		"sha3_256": func() hash.Hash { return sha3.New256() },
		"sha3_384": func() hash.Hash { return sha3.New384() },
		"sha3_512": func() hash.Hash { return sha3.New512() },
	}
}

// digest hashes the text as Latin-1, as Heat does.
func digest(call function.Call) (value.Value, error) {
	known := algorithms()
	newHash, ok := known[strings.ToLower(call.Args[0].Text())]
	if !ok {
		return value.Null, function.Errorf(0, "there is no algorithm %s", call.Args[0]).
			WithHint("%s", diag.Choices(slices.Sorted(maps.Keys(known)), "algorithms"))
	}
	var data []byte
	for _, r := range call.Args[1].Text() {
		if r > unicode.MaxLatin1 {
			return value.Null, function.Errorf(1, "the text has a character outside Latin-1, which digest cannot hash").
				WithHint("hash base64(text) instead")
		}
		data = append(data, byte(r))
	}
	h := newHash()
	h.Write(data)
	return value.String(hex.EncodeToString(h.Sum(nil))), nil
}
