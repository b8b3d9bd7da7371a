package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.method.invocation.LimitedCall;

/** What a declaration resolves to: what each call asks of the limiter, and how it is made. */
record ResolvedMethod(MethodView view, LimitedCall call) {}
