#include "terse/http/problem.h"

#include "terse/base/json_writer.h"
#include "terse/base/log.h"
#include "terse/base/text.h"

namespace terse::http {

int HttpStatusOf(const Status& error) {
  using enum absl::StatusCode;
  switch (error.code()) {
    case kInvalidArgument:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kAlreadyExists:
      return 409;
    case kAborted:
      return 412;
    case kOutOfRange:
      return 413;
    case kFailedPrecondition:
      return 422;
    case kUnavailable:
      return 503;
    default:
      return 500;
  }
}

std::string ProblemJson(int status, std::string_view detail) {
  JsonWriter json;
  json.BeginObject()
      .Field("type", "about:blank")
      .Field("title", ReasonPhrase(status))
      .Field("status", status)
      .Field("detail", Printable(detail))
      .EndObject();
  return json.Take();
}

Response Problem(int status, std::string_view detail) {
  Response response;
  response.status = status;
  response.AddHeader("Cache-Control", "no-store");
  if (status == 401) response.AddHeader("WWW-Authenticate", "Bearer");
  if (status == 503) response.AddHeader("Retry-After", "1");
  response.SetBody("application/problem+json", ProblemJson(status, detail));
  return response;
}

Response Problem(const Status& error) {
  const int status = HttpStatusOf(error);
  if (status == 500) LogError(MessageOf(error));
  return Problem(status, MessageOf(error));
}

}  // namespace terse::http
