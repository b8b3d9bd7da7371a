package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.method.invocation.LimitedCall;
import org.aopalliance.intercept.MethodInterceptor;

/** What a declaration resolves to: what each call asks of the limiter, how it is made, and what stands outside its cache if it has one. */
record ResolvedMethod(MethodView view, LimitedCall call, MethodInterceptor aroundCache) {}
