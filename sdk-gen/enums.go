package main

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// misspeltNames holds, by value, the misspelt enum members that both SDKs were released with.
// Programs may use them, so they stay.
var misspeltNames = map[any]string{
	"ALL_REGIONS":        "AL_L_REGIONS",
	"CLIENT_AUTH":        "CLIEN_T_AUTH",
	"ECDSA_P256":         "ECDS_A_P256",
	"EDGE_CACHE":         "EDG_E_CACHE",
	"FIXED_RECORD":       "FIXE_D_RECORD",
	"PER_PROJECT_RECORD": "PE_R_PROJEC_T_RECORD",
	"RSA_2048":           "RS_A_2048",
}

func enums(pkg *schema.Package) []*schema.EnumType {
	var found []*schema.EnumType
	for _, typ := range pkg.Types {
		if enum, ok := typ.(*schema.EnumType); ok {
			found = append(found, enum)
		}
	}
	return found
}

// mainMembers returns the first member of each value. The schema has two for a value of several
// words, for the reason that provider/src/model/schema.rs gives.
func mainMembers(enum *schema.EnumType) []*schema.Enum {
	return slices.CompactFunc(slices.Clone(enum.Elements), func(a, b *schema.Enum) bool {
		return a.Value == b.Value
	})
}

// misspeltMember returns a deprecated twin of a member. The description says so too, because
// Python's generator ignores the deprecation message.
func misspeltMember(main *schema.Enum, name string) *schema.Enum {
	return &schema.Enum{
		Name:               name,
		Value:              main.Value,
		Comment:            fmt.Sprintf("Deprecated: a misspelling of `%v`.", main.Value),
		DeprecationMessage: fmt.Sprintf("Use `%v`.", main.Value),
	}
}
