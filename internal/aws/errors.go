package aws

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// callError is a failed call, worded for a person.
type callError struct {
	call call
	// code is AWS's error code, if this call is what it answered.
	code  string
	text  string
	cause error
}

func (e *callError) Error() string { return e.call.String() + ": " + e.text }
func (e *callError) Unwrap() error { return e.cause }

// explain words an SDK error and gives it a class.
func explain(c call, err error) error {
	if failed, ok := errors.AsType[*signInError](err); ok {
		return explainSignIn(c, failed.cause)
	}
	class, code, text := classify(c, err)
	return class.Mark(&callError{call: c, code: code, text: text, cause: err})
}

func explainSignIn(c call, err error) error {
	// In a chain of roles, the innermost request is the one that failed.
	var request *smithy.OperationError
	for inner := err; ; {
		next, ok := errors.AsType[*smithy.OperationError](inner)
		if !ok {
			break
		}
		request, inner = next, next.Err
	}
	if request == nil || request.ServiceID != sts.ServiceID {
		return sweep.Fatal.Mark(&sweep.SettingError{
			Err:     &callError{call: c, text: "found no usable AWS credentials: " + err.Error()},
			Setting: "profile", Env: "AWS_PROFILE",
		})
	}
	assume := call{serviceSTS, request.OperationName}
	class, _, text := classify(assume, request)
	if class != sweep.Transient {
		class = sweep.Fatal
	}
	return class.Mark(&callError{call: c, text: fmt.Sprintf("get credentials with %s: %s", assume, text), cause: err})
}

func classify(c call, err error) (class sweep.Class, code, text string) {
	status := 0
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.Response != nil && response.Response.Response != nil {
		status = response.HTTPStatusCode()
	}
	busy := sweep.TransientStatus(status)
	answer, answered := errors.AsType[smithy.APIError](err)
	if !answered {
		if operation, ok := errors.AsType[*smithy.OperationError](err); ok {
			err = operation.Err
		}
		if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
			text = "no answer: " + unsent.Err.Error()
		} else {
			text = err.Error()
		}
		if busy || lost(err) {
			class = sweep.Transient
		}
		return class, "", text
	}

	code = answer.ErrorCode()
	text = strings.TrimSuffix(code+": "+strings.TrimSuffix(answer.ErrorMessage(), "."), ": ")
	switch code {
	case "RequestLimitExceeded", "Throttling", "ThrottlingException", "RequestThrottled", "TooManyRequestsException",
		"RequestTimeout", "IDPCommunicationError":
		class = sweep.Transient
	case "UnauthorizedOperation", "AccessDenied", "AccessDeniedException":
		text, _, _ = strings.Cut(text, ". Encoded authorization failure message")
		text = fmt.Sprintf("denied, so grant the IAM action %s (%s)", c, text)
	case "AuthFailure", "ExpiredToken", "ExpiredTokenException", "RequestExpired", "InvalidClientTokenId", "UnrecognizedClientException",
		"SignatureDoesNotMatch", "InvalidSignatureException", "IncompleteSignature":
		// AWS's message may quote the signed request, session token included.
		class, text = sweep.Fatal, code+": the credentials are wrong or have expired, so sign in again"
	case "DependencyViolation", "InvalidGroup.InUse", "ResourceInUse", "InvalidNetworkInterface.InUse", "VolumeInUse", "InvalidSnapshot.InUse":
		class = sweep.InUse
	default:
		if busy {
			class = sweep.Transient
		}
	}
	return class, code, text
}

// lost reports whether the request or its answer went missing on the way.
func lost(err error) bool {
	if sweep.Untrusted(err) {
		return false
	}
	_, unsent := errors.AsType[*smithyhttp.RequestSendError](err)
	_, broken := errors.AsType[net.Error](err)
	_, garbled := errors.AsType[*smithy.DeserializationError](err)
	return unsent || broken || garbled || errors.Is(err, io.ErrUnexpectedEOF)
}

func codeOf(err error) string {
	if failed, ok := errors.AsType[*callError](err); ok {
		return failed.code
	}
	return ""
}

func notFound(err error) bool {
	code := codeOf(err)
	return strings.HasSuffix(code, "NotFound") || strings.HasSuffix(code, "NotFoundException")
}

func unlessNotFound(err error) error {
	if notFound(err) {
		return nil
	}
	return err
}
