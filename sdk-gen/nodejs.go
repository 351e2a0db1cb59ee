package main

import (
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

func stockNodeSDK(pkg *schema.Package) (files, error) {
	return nodejs.GeneratePackage(tool, pkg, nil, nil, false, nil)
}

// nodeSDK generates the Node.js SDK that is released. It keeps every member that the schema names,
// such as EdgeCache, because the code that Pulumi writes for an import may use it.
func nodeSDK(pkg *schema.Package) (files, error) {
	for _, enum := range enums(pkg) {
		for _, main := range mainMembers(enum) {
			// The description of a value's second member has a warning that is meant for Python.
			for _, member := range enum.Elements {
				if member.Value == main.Value {
					member.Comment = main.Comment
				}
			}
			if name := misspeltNames[main.Value]; name != "" {
				enum.Elements = append(enum.Elements, misspeltMember(main, name))
			}
		}
	}
	return stockNodeSDK(pkg)
}
