// Command sdk-gen writes everything that is derived from schema.json: the Python and Node.js
// SDKs, with Pulumi's own generators, and the reference page.
//
// Usage:
//
//	sdk-gen [-download-url URL] [-stock LANGUAGE] SCHEMA ROOT
//
// It replaces ROOT/sdk/python, ROOT/sdk/nodejs and ROOT/docs/reference.md.
//
// With -stock it replaces only ROOT/sdk/LANGUAGE, with what Pulumi's generator makes of the schema
// when nothing is adjusted. That is the code that `pulumi package add` gives a user.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	golang "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// tool is named in the "do not edit" header of each generated file.
const tool = "sdk-gen"

// files maps slash-separated relative paths to contents.
type files = map[string][]byte

// generator makes the files of one folder. It may change the package that it is given.
type generator func(*schema.Package) (files, error)

var stockGenerators = map[string]generator{
	"go":     func(pkg *schema.Package) (files, error) { return golang.GeneratePackage(tool, pkg, nil) },
	"nodejs": stockNodeSDK,
	"python": stockPythonSDK,
}

// source is a schema file, and the download URL to put into it, if any.
type source struct{ path, downloadURL string }

func main() {
	downloadURL := flag.String("download-url", "", "the `URL` from which Pulumi downloads the plugin")
	stock := flag.String("stock", "", "write only the unadjusted SDK of this `language`: go, nodejs or python")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: sdk-gen [-download-url URL] [-stock LANGUAGE] SCHEMA ROOT")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 2 || *stock != "" && stockGenerators[*stock] == nil {
		flag.Usage()
		os.Exit(2)
	}

	from, root := source{flag.Arg(0), *downloadURL}, flag.Arg(1)
	var err error
	if *stock != "" {
		err = from.writeSDK(root, *stock, stockGenerators[*stock])
	} else {
		err = from.writeAll(root)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "sdk-gen: %s: %v\n", from.path, err)
		os.Exit(1)
	}
}

func (s source) writeAll(root string) error {
	if err := s.writeSDK(root, "python", pythonSDK); err != nil {
		return err
	}
	if err := s.writeSDK(root, "nodejs", nodeSDK); err != nil {
		return err
	}
	pkg, err := s.bind()
	if err != nil {
		return err
	}
	return write(filepath.Join(root, "docs"), files{"reference.md": reference(pkg)})
}

// writeSDK gives the generator a copy of the schema of its own, because Pulumi's generators
// overwrite the names of enum members with their own language's.
func (s source) writeSDK(root, language string, generate generator) error {
	pkg, err := s.bind()
	if err != nil {
		return err
	}
	sdk, err := generate(pkg)
	if err != nil {
		return fmt.Errorf("generating the %s SDK: %w", language, err)
	}
	return replace(filepath.Join(root, "sdk", language), sdk)
}

// bind reads the schema and validates it with Pulumi's binder. A warning counts as an error.
func (s source) bind() (*schema.Package, error) {
	text, err := os.ReadFile(s.path)
	if err != nil {
		return nil, err
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return nil, err
	}
	if s.downloadURL != "" {
		spec.PluginDownloadURL = s.downloadURL
	}
	pkg, diagnostics, err := schema.BindSpec(spec, schema.NewNullLoader(), schema.ValidationOptions{})
	if err != nil {
		return nil, err
	}
	if len(diagnostics) > 0 {
		return nil, diagnostics
	}
	return pkg, nil
}

// replace empties dir first, so that the files of a removed resource do not linger.
func replace(dir string, contents files) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return write(dir, contents)
}

func write(dir string, contents files) error {
	for name, content := range contents {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
