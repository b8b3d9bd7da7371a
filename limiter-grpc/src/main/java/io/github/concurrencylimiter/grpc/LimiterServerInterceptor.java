package io.github.concurrencylimiter.grpc;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallContextHeaders;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import org.jspecify.annotations.Nullable;

/**
 * Limits the calls that a gRPC server takes. A call holds its permit until it is closed or cancelled, and waits without a
 * thread. Health checks and reflection are never limited.
 *
 * <p>A rejection, whether here or in the service, is {@code UNAVAILABLE}, or {@code RESOURCE_EXHAUSTED} if the caller's
 * key has used up its share. The service runs in a {@link CallContext} with the call's deadline, and is not started once
 * that has passed.
 *
 * <p>A call that had to wait is started on another thread. So add this interceptor last, which makes it run first, if
 * others keep something in a thread-local.
 *
 * <p>Immutable.
 */
public final class LimiterServerInterceptor implements ServerInterceptor {

    private final @Nullable Limiter limiter;
    private final boolean trustsCaller;

    /** Limits calls with this limiter, or this view of one. */
    public LimiterServerInterceptor(Limiter limiter) {
        this(requireNonNull(limiter, "limiter"), false);
    }

    private LimiterServerInterceptor(@Nullable Limiter limiter, boolean trustsCaller) {
        this.limiter = limiter;
        this.trustsCaller = trustsCaller;
    }

    /** An interceptor that takes no permit and does all the rest, for a service whose limits are further in. */
    public static LimiterServerInterceptor unlimited() {
        return new LimiterServerInterceptor(null, false);
    }

    /**
     * A copy that takes the priority and the tenant from what the caller {@linkplain LimiterClientInterceptor#propagate
     * sends}. Use it only where every caller is your own.
     */
    public LimiterServerInterceptor trustCaller() {
        return new LimiterServerInterceptor(limiter, true);
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        if (Calls.isExempt(call.getMethodDescriptor())) {
            return next.startCall(call, headers);
        }
        CallScope scope = CallScope.current();
        CallContext context =
                Calls.withDeadline(scope.context(), Context.current().getDeadline());
        if (trustsCaller) {
            context = CallContextHeaders.read(context, name -> headers.get(Calls.header(name)));
        }
        return new LimitedServerCall<>(call, headers, next, scope.with(context)).begin(limiter);
    }
}
