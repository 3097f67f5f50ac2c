package sim

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"
)

// dockerFile is an upload, which lasts only as long as the process.
type dockerFile struct {
	mode    int64
	content []byte
}

// checkWritable judges by the folder that an archive is unpacked in, as an engine does.
func (it *dockerContainer) checkWritable(folder string) *problem {
	within := func(mount string) bool { return strings.HasPrefix(path.Clean(folder)+"/", mount+"/") }
	deepest, readOnly := "", it.Asked.HostConfig.ReadonlyRootfs
	for mount := range it.Asked.Volumes {
		if within(mount) && len(mount) > len(deepest) {
			deepest, readOnly = mount, false
		}
	}
	for _, bind := range it.Asked.HostConfig.Binds {
		if parts := append(strings.Split(bind, ":"), "", ""); within(parts[1]) && len(parts[1]) > len(deepest) {
			deepest, readOnly = parts[1], parts[2] == "ro"
		}
	}
	switch {
	case readOnly && deepest == "":
		return badRequest("container rootfs is marked read-only")
	case readOnly:
		return badRequest("mounted volume is marked read-only")
	}
	return nil
}

func (it *dockerContainer) unpack(folder string, archive []byte) (reply, *problem) {
	if refusal := it.checkWritable(folder); refusal != nil {
		return reply{}, refusal
	}
	if it.files == nil {
		it.files = map[string]dockerFile{}
	}
	for files := tar.NewReader(bytes.NewReader(archive)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return ok(nil)
		}
		var content []byte
		if err == nil {
			content, err = io.ReadAll(files)
		}
		if err != nil {
			return reply{}, refuse(http.StatusInternalServerError, "Error processing tar file: %v", err)
		}
		it.files[path.Join(folder, header.Name)] = dockerFile{header.Mode, content}
	}
}

func (it *dockerContainer) pack(name string, header http.Header) (reply, *problem) {
	file, found := it.files[name]
	if !found {
		return reply{}, notFound("Could not find the file %s in container %s", name, it.Name)
	}
	header.Set("X-Docker-Container-Path-Stat", base64.StdEncoding.EncodeToString(mustJSON(object{"name": path.Base(name), "mode": file.mode})))
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	// Nothing that was read from an archive can fail to go into one in memory.
	_ = w.WriteHeader(&tar.Header{Name: path.Base(name), Mode: file.mode, Size: int64(len(file.content))})
	_, _ = w.Write(file.content)
	_ = w.Close()
	return ok(archive.Bytes())
}
