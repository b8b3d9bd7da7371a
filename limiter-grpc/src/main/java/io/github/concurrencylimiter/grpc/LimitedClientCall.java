package io.github.concurrencylimiter.grpc;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One call to another service, which is started once it has its permit.
 *
 * <p>Its listener is closed once: by gRPC if the call was started, and otherwise here. The permit goes back before that,
 * and also as soon as the call is cancelled, since a blocking stub's listener runs only while somebody reads from it.
 */
final class LimitedClientCall<Q, A> extends ClientCall<Q, A> {

    private final ClientCall<Q, A> call;
    private final CallOptions options;
    private final Limiter limiter;
    private final CallScope scope;
    private final Context grpcContext = Context.current();
    private final Context.CancellationListener onCancellation =
            context -> abandon(Contexts.statusFromCancelled(context));
    private final Backlog steps = new Backlog();

    private volatile @Nullable CompletableFuture<Permit> admission;
    private volatile boolean started;

    LimitedClientCall(ClientCall<Q, A> call, CallOptions options, Limiter limiter, CallScope scope) {
        this.call = call;
        this.options = options;
        this.limiter = limiter;
        this.scope = scope;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with every outcome.
    public void start(Listener<A> listener, Metadata headers) {
        if (admission != null) {
            throw new IllegalStateException("The call was started or cancelled already");
        }
        CallContext waiting = Calls.withDeadline(scope.context(), options.getDeadline());
        CompletableFuture<Permit> asked = limiter.within(
                        scope.with(Calls.withDeadline(waiting, grpcContext.getDeadline())))
                .acquireAsync();
        admission = asked;
        grpcContext.addListener(onCancellation, Runnable::run);
        asked.whenComplete((permit, failure) -> grpcContext.run(() -> {
            if (failure == null) {
                send(permit, listener, headers);
            } else {
                refuse(listener, statusOf(failure));
            }
        }));
    }

    @SuppressWarnings("try") // The entry is only there to be closed.
    private void send(Permit permit, Listener<A> listener, Metadata headers) {
        // A call that a later interceptor makes, as for a token, must not wait for the one that it serves.
        try (CallScope.Entry entry = scope.inside(permit).enter()) {
            call.start(new Releasing(listener, permit), headers);
        } catch (RuntimeException | Error failure) {
            permit.closeAsFailed();
            refuse(listener, Status.fromThrowable(failure));
            return;
        }
        started = true;
        try {
            steps.release();
        } catch (RuntimeException | Error failure) {
            steps.discard();
            permit.closeAsFailed();
            call.cancel("A message could not be sent", failure);
        }
    }

    private Status statusOf(Throwable failure) {
        Status own = Status.fromThrowable(failure);
        if (own.getCode() != Status.Code.UNKNOWN) {
            return own;
        }
        boolean late = Calls.isLate(Calls.withDeadline(
                Calls.withDeadline(CallContext.empty(), options.getDeadline()), grpcContext.getDeadline()));
        return Calls.rejectionIn(failure)
                .map(rejected -> (late ? Status.DEADLINE_EXCEEDED : Status.UNAVAILABLE)
                        .withDescription(rejected.getMessage())
                        .withCause(rejected.excuseCaller()))
                .orElse(own);
    }

    private void refuse(Listener<A> listener, Status status) {
        steps.discard();
        grpcContext.removeListener(onCancellation);
        // A blocking stub wakes only for a task on its own executor.
        Executor executor = Objects.requireNonNullElse(options.getExecutor(), Runnable::run);
        executor.execute(grpcContext.wrap(() -> listener.onClose(status, new Metadata())));
    }

    /** Frees the call's place in the queue, or its permit. */
    private void abandon(Status status) {
        CompletableFuture<Permit> asked = admission;
        if (asked == null) {
            admission = CompletableFuture.failedFuture(status.asRuntimeException());
        } else if (!asked.completeExceptionally(status.asRuntimeException()) && !asked.isCompletedExceptionally()) {
            release(asked.join(), status);
        }
    }

    private void release(Permit permit, Status status) {
        grpcContext.removeListener(onCancellation);
        switch (status.getCode()) {
            case OK -> permit.close();
            // Not DEADLINE_EXCEEDED: each caller chooses its deadline, which may be too short for an idle server.
            case UNAVAILABLE, RESOURCE_EXHAUSTED -> permit.closeAsOverloaded();
            default -> permit.closeAsFailed();
        }
    }

    @Override
    public void cancel(@Nullable String message, @Nullable Throwable cause) {
        steps.run(() -> call.cancel(message, cause));
        abandon(Status.CANCELLED.withDescription(message).withCause(cause));
    }

    @Override
    public void request(int messages) {
        steps.run(() -> call.request(messages));
    }

    @Override
    public void sendMessage(Q message) {
        steps.run(() -> call.sendMessage(message));
    }

    @Override
    public void halfClose() {
        steps.run(call::halfClose);
    }

    @Override
    public void setMessageCompression(boolean enabled) {
        steps.run(() -> call.setMessageCompression(enabled));
    }

    @Override
    public boolean isReady() {
        return started && call.isReady();
    }

    @Override
    public Attributes getAttributes() {
        return started ? call.getAttributes() : Attributes.EMPTY;
    }

    private final class Releasing extends SimpleForwardingClientCallListener<A> {

        private final Permit permit;

        Releasing(Listener<A> listener, Permit permit) {
            super(listener);
            this.permit = permit;
        }

        @Override
        public void onHeaders(Metadata headers) {
            started = true;
            super.onHeaders(headers);
        }

        @Override
        public void onReady() {
            // This may come before start has returned, and is not repeated.
            started = true;
            super.onReady();
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            release(permit, status);
            super.onClose(status, trailers);
        }
    }
}
