// Command sdk-gen writes everything that is derived from schema.json: the Python and Node.js
// SDKs, with Pulumi's own generators, and the reference page.
//
// Usage:
//
//	sdk-gen SCHEMA ROOT
//
// It replaces ROOT/sdk/python, ROOT/sdk/nodejs and ROOT/docs/reference.md.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// tool is named in the "do not edit" header of each generated file.
const tool = "sdk-gen"

// files maps slash-separated relative paths to contents.
type files = map[string][]byte

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: sdk-gen SCHEMA ROOT")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "sdk-gen:", err)
		os.Exit(1)
	}
}

func run(schemaPath, root string) error {
	pkg, err := bind(schemaPath)
	if err != nil {
		return fmt.Errorf("%s: %w", schemaPath, err)
	}
	pythonSDK, err := python.GeneratePackage(tool, pkg, nil, nil)
	if err != nil {
		return fmt.Errorf("generating the Python SDK: %w", err)
	}
	mendPythonPackaging(pythonSDK, pkg)
	nodeSDK, err := nodejs.GeneratePackage(tool, pkg, nil, nil, false, nil)
	if err != nil {
		return fmt.Errorf("generating the Node.js SDK: %w", err)
	}

	if err := replace(filepath.Join(root, "sdk", "python"), pythonSDK); err != nil {
		return err
	}
	if err := replace(filepath.Join(root, "sdk", "nodejs"), nodeSDK); err != nil {
		return err
	}
	return write(filepath.Join(root, "docs"), files{"reference.md": reference(pkg)})
}

// bind reads a schema and validates it with Pulumi's binder. A warning counts as an error.
func bind(path string) (*schema.Package, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return nil, err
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

// mendPythonPackaging makes the generated project one that setuptools builds without complaint:
// the README goes where pyproject.toml says it is, and the licence loses its deprecated table form.
func mendPythonPackaging(sdk files, pkg *schema.Package) {
	sdk["README.md"] = sdk["pulumi_"+pkg.Name+"/README.md"]
	sdk["pyproject.toml"] = []byte(strings.NewReplacer(
		"[project.license]\n    text =", "license =",
		"setuptools>=61.0", "setuptools>=77.0",
	).Replace(string(sdk["pyproject.toml"])))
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
