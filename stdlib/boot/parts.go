package boot

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/stdlib/heat"
)

// checkPartTypes warns of each part of a MultipartMime that cloud-init has no handler for.
func (in *inspection) checkPartTypes() {
	for _, part := range in.node.Inputs.Get("parts").Items() {
		subtype, filename, mediaType := part.Get("subtype"), part.Get("filename"), heat.MediaType(part)
		switch name := strings.ToLower(mediaType.Text()); {
		case name == "text/part-handler" || strings.HasPrefix(part.Get("config").Text(), "#part-handler"):
			return // it may teach cloud-init any type
		case subtype.HasUnknown() || part.Get("type").Text() != "text" || slices.Contains(partTypes, name):
		case schema.IsSet(subtype):
			in.found.Warnf(diag.BootMIME, in.node.Origin(subtype), "cloud-init ignores a part of the type %s", mediaType).
				WithHint("use the subtype x-shellscript or cloud-config")
		case !filename.HasUnknown():
			in.found.Warnf(diag.BootMIME, in.node.Origin(filename), "with no subtype, this part gets the type %s from its filename, and cloud-init ignores it", mediaType).
				WithHint("add the subtype x-shellscript or cloud-config, or leave filename out")
		}
	}
}
