// Package sweep is the cloud-neutral engine: it repeats inventory, judge and run until a
// fresh plan is empty or stops making progress.
//
// A cloud package supplies a [Cloud] (its arguments and opt-ins), a [Session] (I/O) and an
// [Inventory] whose Judge method is pure. Text that a cloud writes, such as reasons and
// errors, never spells an argument or a flag: it sets [Kept.OptIn] or [Kept.Needs], or returns
// a [SettingError], and the front end's [Voice] words the advice.
package sweep
