package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// checker is a validator made from one of the checks that the command line also uses.
type checker func(value string) error

func (checker) Description(context.Context) string         { return "" }
func (checker) MarkdownDescription(context.Context) string { return "" }

func (c checker) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if c == nil || req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := c(req.ConfigValue.ValueString()); err != nil {
		invalid(&resp.Diagnostics, req.Path, err)
	}
}

func invalid(diags *diag.Diagnostics, at path.Path, err error) {
	name := at.String()
	if last, _ := at.Steps().LastStep(); last != nil {
		if _, isElement := last.(path.PathStepElementKeyValue); isElement {
			name = at.ParentPath().String()
		}
	}
	diags.AddAttributeError(at, "Invalid "+name, sweep.Printable(name+": "+err.Error()))
}

func check(c checker) []validator.String { return []validator.String{c} }

func checkEach(c checker) []validator.Set { return []validator.Set{setvalidator.ValueStringsAre(c)} }

func optInCheck(clouds ...sweep.Cloud) checker {
	return func(value string) error { return sweep.CheckOptIn(value, sweep.OptInNames(clouds...)) }
}

func parses[T any](parse func(string) (T, error)) checker {
	return func(value string) error {
		_, err := parse(value)
		return err
	}
}
