package io.github.concurrencylimiter.grpc;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.grpc.Context;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call to the server, from its arrival to its end.
 *
 * <p>Its permit goes back when it is closed, or after the service has heard of its cancellation, which gRPC tells only
 * once the service's code has returned. No message is asked for until the service has started and has had the events that
 * it missed. So messages, and with them a unary method, run on the server's own executor even after a wait.
 */
final class LimitedServerCall<Q, A> extends SimpleForwardingServerCall<Q, A> {

    private static final System.Logger LOG = System.getLogger(LimiterServerInterceptor.class.getName());
    private static final Status LATE =
            Status.DEADLINE_EXCEEDED.withDescription("The deadline passed before the call ran");

    private final Metadata headers;
    private final ServerCallHandler<Q, A> handler;
    private final Backlog events = new Backlog();
    private final Backlog requests = new Backlog();
    private final AtomicBoolean closed = new AtomicBoolean();

    private volatile CallScope scope;
    private volatile @Nullable Permit permit;
    private volatile Listener<Q> service = new Listener<>() {};

    LimitedServerCall(ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> handler, CallScope scope) {
        super(call);
        this.headers = headers;
        this.handler = handler;
        this.scope = scope;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with every outcome.
    Listener<Q> begin(@Nullable Limiter limiter) {
        CompletableFuture<@Nullable Permit> admission = limiter == null || Calls.isLate(scope.context())
                ? CompletableFuture.completedFuture(null)
                : limiter.within(scope).acquireAsync();
        if (admission.isDone() && !admission.isCompletedExceptionally()) {
            start(admission.join());
            return new Events(admission);
        }
        Context grpcContext = Context.current();
        admission.whenComplete((granted, failure) -> grpcContext.run(() -> {
            if (failure == null) {
                startLater(granted);
            } else if (!admission.isCancelled()) {
                fail(failure);
            }
        }));
        return new Events(admission);
    }

    /** This is no thread of gRPC's, which would close the call if the service threw. */
    private void startLater(@Nullable Permit granted) {
        try {
            start(granted);
        } catch (RuntimeException | Error failure) {
            LOG.log(System.Logger.Level.ERROR, getMethodDescriptor().getFullMethodName() + " failed", failure);
            fail(failure);
            events.release();
        }
    }

    private void start(@Nullable Permit granted) {
        if (granted != null) {
            permit = granted;
            scope = scope.inside(granted);
        }
        if (Calls.isLate(scope.context()) || Context.current().isCancelled() || isCancelled()) {
            end(Calls.isLate(scope.context()) ? LATE : Status.CANCELLED);
            return;
        }
        runService(() -> service = handler.startCall(this, headers));
        events.release();
        requests.release();
    }

    private void runService(Runnable step) {
        try (CallScope.Entry task = CallScope.beginTask();
                CallScope.Entry entry = scope.enter()) {
            step.run();
        } catch (RuntimeException | Error failure) {
            release(false);
            if (Calls.rejectionIn(failure).isEmpty()) {
                throw failure;
            }
            fail(failure);
        }
    }

    private void fail(Throwable failure) {
        end(Status.UNKNOWN.withCause(failure));
    }

    /** Closes the call, unless the service has. */
    private void end(Status status) {
        if (!closed.get()) {
            close(status, new Metadata());
        }
    }

    @Override
    public void request(int messages) {
        requests.run(() -> super.request(messages));
    }

    @Override
    public void close(Status status, Metadata trailers) {
        // First, or the caller's next call could find its last one still counted.
        release(status.isOk());
        if (!closed.getAndSet(true)) {
            super.close(status.getCode() == Status.Code.UNKNOWN ? explained(status) : status, trailers);
        }
    }

    private Status explained(Status unknown) {
        return Calls.rejectionIn(unknown.getCause()).map(this::statusOf).orElse(unknown);
    }

    /** Like an HTTP refusal, it says nothing of the limiter. The cause is never sent. */
    private Status statusOf(CallRejectedException rejected) {
        if (Calls.isLate(scope.context())) {
            return LATE.withCause(rejected);
        }
        Status status = rejected.isCallersFault()
                ? Status.RESOURCE_EXHAUSTED.withDescription("You have too many calls under way. Try again later.")
                : Status.UNAVAILABLE.withDescription("The service is busy. Try again later.");
        return status.withCause(rejected);
    }

    private void release(boolean succeeded) {
        Permit held = permit;
        if (held != null && succeeded) {
            held.close();
        } else if (held != null) {
            held.closeAsFailed();
        }
    }

    private final class Events extends Listener<Q> {

        private final CompletableFuture<?> admission;

        Events(CompletableFuture<?> admission) {
            this.admission = admission;
        }

        @Override
        public void onMessage(Q message) {
            tell(listener -> listener.onMessage(message));
        }

        @Override
        public void onHalfClose() {
            tell(listener -> {
                // This is what runs a method that takes one message.
                if (getMethodDescriptor().getType().clientSendsOneMessage() && Calls.isLate(scope.context())) {
                    end(LATE);
                } else {
                    listener.onHalfClose();
                }
            });
        }

        @Override
        public void onReady() {
            tell(Listener::onReady);
        }

        @Override
        public void onCancel() {
            admission.cancel(false);
            tellLast(Listener::onCancel);
        }

        @Override
        public void onComplete() {
            admission.cancel(false);
            tellLast(Listener::onComplete);
        }

        private void tell(Consumer<Listener<Q>> event) {
            events.run(() -> {
                if (!closed.get()) {
                    runService(() -> event.accept(service));
                }
            });
        }

        private void tellLast(Consumer<Listener<Q>> event) {
            events.run(() -> {
                try (CallScope.Entry task = CallScope.beginTask();
                        CallScope.Entry entry = scope.enter()) {
                    event.accept(service);
                } finally {
                    release(false);
                }
            });
        }
    }
}
