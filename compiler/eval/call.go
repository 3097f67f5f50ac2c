package eval

import (
	"errors"
	"strings"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func (e *evaluator) call(f frame, call *ast.Call) value.Value {
	if f.scope.module.IsMalformed(call) {
		return e.undecided(value.AnyKind)
	}
	args := make([]ast.Expr, len(call.Args))
	for i, arg := range call.Args {
		args[i] = arg.Value
	}
	switch name := call.Name.Text; name {
	case "get_attr":
		if len(args) == 1 {
			return e.allAttributes(e.eval(f, args[0]), args[0])
		}
		return e.follow(e.eval(f, args[0]), e.argumentSteps(f, args[1:]))
	case "get_resource":
		return e.resourceID(e.eval(f, args[0]), call.At)
	case "get_refs":
		return e.memberIDs(e.eval(f, args[0]), args[0])
	case "or_null":
		if path, ok := ast.Unparen(args[0]).(*ast.Path); ok {
			return e.path(f, path, true)
		}
		return e.fail(diag.Errorf(diag.BadDeclaration, args[0].Range(), "or_null takes a path").WithHint("write one such as base.settings.extra"))
	case "pluck":
		return e.pluck(e.data(f, args[0]), e.argumentSteps(f, args[1:]))
	case "get_param":
		paramName, _ := ast.ConstantText(args[0])
		return e.follow(e.param(f.scope, paramName, call.At), e.argumentSteps(f, args[1:]))
	case "get_file":
		path, _ := ast.ConstantText(args[0])
		content, problem := e.Library.File(f.scope.module, path, args[0].Range())
		if problem != nil {
			return e.fail(problem)
		}
		return content
	case "if":
		args = append(args, &ast.Omit{Pos: call.Pos})
		return e.conditional(f, args[0], args[1], args[2])
	case "and", "or":
		return e.logical(f, name == "or", args...)
	case "not":
		return e.unary(f, ast.Not, args[0])
	case "yaql", "resource_facade":
		for _, arg := range args {
			e.data(f, arg)
		}
		e.refuseDeploy(diag.Errorf(diag.NotDeployable, call.At, "stackc cannot evaluate this %s", name).
			WithHint("say the same with other functions, or pass the value in as a param"))
		return e.undecided(value.AnyKind)
	case "unsupported":
		what := "this"
		if text, ok := ast.ConstantText(args[0]); ok {
			what = text
		}
		e.refuseDeploy(diag.Errorf(diag.NotDeployable, call.At, "stackc cannot evaluate %s", what).
			WithHint("write it out, or pass the value in as a param"))
		return e.undecided(value.AnyKind)
	}
	return e.apply(f, e.Functions[call.Name.Text], call, args)
}

func (e *evaluator) apply(f frame, callee *function.Function, call *ast.Call, args []ast.Expr) value.Value {
	values := make([]value.Value, len(args))
	for i, arg := range args {
		v := e.eval(f, arg)
		if group := e.groupOf(v); group != nil && callee.Param(i).TakesGroup {
			values[i] = e.membersOf(group)
		} else {
			values[i] = e.rejectHandles(v, arg)
		}
	}
	if callee.Name == "equals" && e.certainlyDiffer(values[0], values[1]) {
		return value.Bool(false).SecretIf(values[0].HasSecret() || values[1].HasSecret())
	}
	warn := func(arg int, warnings []function.KeyWarning) { e.judgeKeys(args[arg], values[arg], warnings) }
	indexed := len(e.searched)
	result, err := callee.Apply(function.Call{Args: values, At: call.At, WarnOfKeys: warn, Searched: e.searched})
	if err != nil {
		d := diag.Errorf(diag.BadArgument, call.At, "%s: %v", callee.Name, err)
		if failure, ok := errors.AsType[*function.Error](err); ok && failure.Arg >= 0 && failure.Arg < len(args) {
			d.Range, d.Hint = args[failure.Arg].Range(), failure.Hint
			if diag.InHeat(d.Range) && strings.HasSuffix(d.Hint, callee.Signature()) {
				d.Hint = "correct this argument"
			}
		}
		return e.fail(d)
	}
	// A look-up that has had to make an index has read its arguments after all.
	e.spend(max(cost(result), readingCost(values, callee.LooksUp && len(e.searched) == indexed)), call)
	return result
}
