// RUN: %opt --allow-unregistered-dialect %s | FileCheck %s

// CHECK: util.global private @list {pattern = #util.byte_pattern<1> : i8} : !util.list<?>
util.global private @list {pattern = #util.byte_pattern<1> : i8} : !util.list<?>

util.func @f() {
  // CHECK: "hal.device.memoize"() ({
  "hal.device.memoize"() ({
    // Symbols can be seen from inside an unknown operation.
    // CHECK-NEXT: %list = util.global.load @list
    %0 = util.global.load @list : !util.list<?>
    // CHECK-NEXT: "util.list.size"(%list)
    %1 = "util.list.size"(%0) : (!util.list<?>) -> index
    "hal.return"() : () -> ()
  }) : () -> ()
  util.return
}
