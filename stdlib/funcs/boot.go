package funcs

import (
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func bootFunctions() []*function.Function {
	return []*function.Function{
		{
			Name: "cloud_config", Summary: "Writes a map as a cloud-config document.",
			Params: params(required("config", mapKind)),
			Result: stringKind, SeesUnknowns: true, SeesSecrets: true,
			Run: written(func(out *builder, config value.Value) {
				out.write("#cloud-config\n")
				out.addYAML(config)
			}),
		},
		{
			Name: "systemd_unit", Summary: "Writes a map of sections as a systemd unit.",
			Params: params(required("sections", mapKind)),
			Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: systemdUnit,
		},
		{
			Name: "multipart", Summary: "Bundles scripts and cloud-configs into one MIME document for cloud-init.",
			Params: params(required("parts", listKind)),
			Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: multipart,
		},
	}
}
