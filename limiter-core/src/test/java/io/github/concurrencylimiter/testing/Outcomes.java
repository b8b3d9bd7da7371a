package io.github.concurrencylimiter.testing;

import static io.github.concurrencylimiter.testing.Leaks.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Rejection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** How a call ended. Each method fails the test if it ended in another way, or not at all. */
public final class Outcomes {

    private Outcomes() {}

    public static <T> T resultOf(CompletableFuture<T> future) {
        try {
            return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException failure) {
            throw new AssertionError("The call gave no value", failure);
        }
    }

    public static Throwable failureOf(CompletableFuture<?> future) {
        Throwable failure = resultOf(future.handle((value, thrown) -> thrown));
        assertThat(failure).as("the call's failure").isNotNull();
        return failure;
    }

    public static Rejection rejectionOf(CompletableFuture<?> future) {
        return rejectionIn(failureOf(future));
    }

    public static Rejection rejectionOf(ThrowingCallable call) {
        return rejectionIn(catchThrowable(call));
    }

    private static Rejection rejectionIn(Throwable failure) {
        assertThat(failure).isInstanceOf(CallRejectedException.class);
        return ((CallRejectedException) failure).rejection();
    }
}
