package io.github.concurrencylimiter.spring.client.call;

import io.github.concurrencylimiter.Permit;
import java.lang.ref.Cleaner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One request to another service, from its admission to the end of its response's body.
 *
 * <p>Its permit comes back exactly once, at the first of several possible ends. Whatever can still read the body refers
 * to this object. So if the application drops a response without closing it, the garbage collector ends the call.
 */
public final class ClientCall {

    /** What a call tells an adaptive limit. */
    private enum Outcome {
        SERVED,
        FAILED,
        OVERLOADED
    }

    /** Apart from the call, which the cleaner must not keep alive. */
    private static final class Release implements Runnable {

        private final Permit permit;
        private volatile Outcome outcome = Outcome.FAILED;

        Release(Permit permit) {
            this.permit = permit;
        }

        @Override
        public void run() {
            switch (outcome) {
                case SERVED -> permit.close();
                case FAILED -> permit.closeAsFailed();
                case OVERLOADED -> permit.closeAsOverloaded();
            }
        }
    }

    private static final Cleaner CLEANER = Cleaner.create();
    private static final int DEEPEST_CAUSE = 32;

    private final Release release;
    private final Cleaner.Cleanable once;

    ClientCall(Permit permit) {
        this.release = new Release(permit);
        this.once = CLEANER.register(this, release);
    }

    /**
     * The status and headers have arrived. An error ends the call, since whoever retries it or fetches a new token may
     * well leave it open. So does an answer with no body.
     *
     * @return whether the call goes on
     */
    public boolean answered(String method, int status, @Nullable String contentLength) {
        if (status == 429 || status == 503) {
            end(Outcome.OVERLOADED);
        } else if (status >= 400) {
            end(Outcome.FAILED);
        } else if (method.equals("HEAD") || status == 204 || status == 304 || "0".equals(contentLength)) {
            end(Outcome.SERVED);
        } else {
            return true;
        }
        return false;
    }

    /** The body has ended, or the caller has had enough of it. */
    public void finish() {
        end(Outcome.SERVED);
    }

    /** The request could not be sent, or its response could not be read. */
    void fail(Throwable failure) {
        end(isTimeout(failure) ? Outcome.OVERLOADED : Outcome.FAILED);
    }

    /** The caller has had nothing, so the call's duration says nothing of the service's speed. */
    void abandon() {
        end(Outcome.FAILED);
    }

    private void end(Outcome outcome) {
        release.outcome = outcome;
        once.clean();
    }

    /** By name, since the timeouts of the JDK, Netty, Jetty and Apache's client have nothing else in common. */
    private static boolean isTimeout(Throwable failure) {
        return Stream.iterate(failure, cause -> cause != null, Throwable::getCause)
                .limit(DEEPEST_CAUSE)
                .anyMatch(cause -> cause.getClass().getName().endsWith("TimeoutException"));
    }
}
