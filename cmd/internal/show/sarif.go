package show

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// The parts of SARIF 2.1.0 that findings need.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID    diag.Code `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifResult struct {
		RuleID    diag.Code       `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
		Related   []sarifLocation `json:"relatedLocations,omitempty"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region region `json:"region,omitzero"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

func findingsAsSARIF(c Console, diags diag.List) {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = "stackc"
	indexes := map[diag.Code]int{}
	for i, entry := range diag.Catalogue() {
		indexes[entry.Code] = i
		driver.Rules = append(driver.Rules, sarifRule{
			entry.Code, sarifText{entry.Meaning}, sarifText{entry.Meaning + " " + entry.Why}, sarifText{entry.Remedy},
		})
	}
	for _, d := range diags {
		result := sarifResult{RuleID: d.Code, RuleIndex: indexes[d.Code], Level: d.Severity.String(), Message: sarifMessage(d.Message)}
		if d.Hint != "" {
			result.Message = sarifMessage(d.Message + "; " + d.Hint)
		}
		if d.File() != "" {
			result.Locations = []sarifLocation{sarifPlace(d.File(), d.Range)}
		}
		for i, related := range d.Related {
			place := sarifPlace(related.Range.File.Path, related.Range)
			place.ID, place.Message = i+1, sarifMessage(related.Message)
			result.Related = append(result.Related, place)
		}
		run.Results = append(run.Results, result)
	}
	JSON(c, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// sarifMessage keeps text from being read as a link, which is [text](target).
func sarifMessage(text string) sarifText {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{text}
}

func sarifPlace(path string, at source.Range) sarifLocation {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	var place sarifLocation
	place.Physical.Artifact.URI, place.Physical.Region = uri.String(), regionOf(at)
	return place
}
