// Package mutation shows that the ownership tests can fail. It disables each condition in a
// cloud's ownership*.go files in turn, and requires that package's tests to go red.
//
// A condition is an operand of && or ||, or the whole test of an if or a case. Disabling it acts
// as if it were not written: true in an &&, and false elsewhere. Where that cannot change any
// result, say why in a comment on the same line or the one above:
//
//	// Equivalent mutant: the pattern below refuses an empty name too.
package mutation

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// Variable selects a mutant, so that one build serves them all.
const Variable = "KUBESWEEP_MUTANT"

const excuse = "Equivalent mutant: "

// Mutant is one disabled condition.
type Mutant struct {
	// ID is file:line:column, and the value of [Variable].
	ID, Condition string
}

// Runtime returns the source that instrumented files need in their package.
func Runtime(pkg string) string {
	return fmt.Sprintf("package %s\n\nimport \"os\"\n\nvar activeMutant = os.Getenv(%q)\n", pkg, Variable)
}

// Instrument returns the source with a switch on every condition.
func Instrument(name, source string) (string, []Mutant, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.ParseComments)
	if err != nil {
		return "", nil, err
	}
	excused := map[int]bool{}
	for _, group := range file.Comments {
		if strings.Contains(group.Text(), excuse) {
			line := files.Position(group.End()).Line
			excused[line], excused[line+1] = true, true
		}
	}

	type insertion struct {
		at   int
		text string
	}
	var insertions []insertion
	var mutants []Mutant
	eachCondition(file, func(condition ast.Expr, disabled bool) {
		start, end := files.Position(condition.Pos()), files.Position(condition.End())
		if excused[start.Line] {
			return
		}
		id := fmt.Sprintf("%s:%d:%d-%d", name, start.Line, start.Column, end.Column)
		mutants = append(mutants, Mutant{ID: id, Condition: source[start.Offset:end.Offset]})
		guard := fmt.Sprintf("(activeMutant != %q && (", id)
		if disabled {
			guard = fmt.Sprintf("(activeMutant == %q || (", id)
		}
		insertions = append(insertions, insertion{start.Offset, guard}, insertion{end.Offset, "))"})
	})
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	for _, in := range slices.Backward(insertions) {
		source = source[:in.at] + in.text + source[in.at:]
	}
	return source, mutants, nil
}

// eachCondition visits every condition, with the value that disables it.
func eachCondition(file *ast.File, visit func(condition ast.Expr, disabled bool)) {
	leaf := func(expr ast.Expr, disabled bool) {
		if !isLogical(ast.Unparen(expr)) {
			visit(expr, disabled)
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BinaryExpr:
			if isLogical(node) {
				leaf(node.X, node.Op == token.LAND)
				leaf(node.Y, node.Op == token.LAND)
			}
		case *ast.IfStmt:
			leaf(node.Cond, false)
		case *ast.SwitchStmt:
			for _, statement := range node.Body.List {
				if clause, ok := statement.(*ast.CaseClause); ok && node.Tag == nil {
					for _, test := range clause.List {
						leaf(test, false)
					}
				}
			}
		}
		return true
	})
}

func isLogical(expr ast.Expr) bool {
	binary, ok := expr.(*ast.BinaryExpr)
	return ok && (binary.Op == token.LAND || binary.Op == token.LOR)
}
