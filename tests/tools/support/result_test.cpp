#include "tools/support/Result.h"

#include <doctest/doctest.h>

using namespace mlir::halcfg;

static Result<int> addResults(const Result<int> &left, const Result<int> &right) {
  RETURN_IF_ERROR(left);
  ASSIGN_OR_RETURN(const int addend, right);
  return *left + addend;
}

TEST_CASE("the propagation macros return the first failure") {
  CHECK(*addResults(1, 2) == 3);
  CHECK(getErrorMessage(addResults(1, makeError("right"))) == "right");
  CHECK(getErrorMessage(addResults(makeError("left"), makeError("right"))) == "left");
}

TEST_CASE("an error keeps its kind and exit status") {
  const model::diagnostic error = makeError("failed", ErrorKind::CompilerFailure, 255);
  CHECK(getErrorKind(error) == ErrorKind::CompilerFailure);
  CHECK(getExitStatus(error) == 255);
  CHECK(getErrorKind(model::diagnostic{{}, "from the model"}) == ErrorKind::Other);
}

TEST_CASE("joined results keep every error, in order") {
  CHECK(joinResults({}, {}));
  CHECK(failedWith(joinResults({}, makeUsageError("second")), ErrorKind::Usage));
  const Result<> joined = joinResults(makeUsageError("first"), makeUsageError("second"));
  CHECK(joined.errors().size() == 2);
  CHECK(getErrorMessage(joined) == "first");
  CHECK_FALSE(failedWith(joined, ErrorKind::Usage));
}

TEST_CASE("LLVM's errors convert to results") {
  CHECK(toResult(llvm::Error::success()));
  CHECK(*toResult(llvm::Expected<int>(7)) == 7);
  CHECK(getErrorMessage(toResult(llvm::createStringError("reason"))) == "reason");
}
