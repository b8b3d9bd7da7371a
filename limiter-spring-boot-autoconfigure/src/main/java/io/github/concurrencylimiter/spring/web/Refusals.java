package io.github.concurrencylimiter.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.concurrencylimiter.CallRejectedException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;

/** What a refusal says, on any server. The bodies are constants, so they need no JSON library and can leak nothing. */
public final class Refusals {

    private static final int DEEPEST_CAUSE = 32;
    private static final byte[] BUSY = problem(HttpStatus.SERVICE_UNAVAILABLE, "The server is busy.");
    private static final byte[] OVER_SHARE =
            problem(HttpStatus.TOO_MANY_REQUESTS, "Too many of your requests are in progress.");

    private final String retryAfterSeconds;
    private final RefusalLog log = new RefusalLog(System::nanoTime);

    public Refusals(Duration retryAfter) {
        long wholeSeconds = retryAfter.toSeconds() + (retryAfter.toNanosPart() > 0 ? 1 : 0);
        this.retryAfterSeconds = Long.toString(wholeSeconds);
    }

    /** The rejection behind a failure, unless the application wrapped it in an exception with a status of its own. */
    public static @Nullable CallRejectedException causeOf(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++) {
            if (cause instanceof CallRejectedException rejected) {
                return rejected;
            }
            if (cause instanceof ErrorResponse
                    || AnnotatedElementUtils.hasAnnotation(cause.getClass(), ResponseStatus.class)) {
                return null;
            }
            cause = cause.getCause();
        }
        return null;
    }

    /** Logs a refusal, turns the headers of the abandoned answer into those of the refusal, and gives its status. */
    public HttpStatus begin(CallRejectedException rejected, HttpHeaders headers) {
        log.refused(rejected.rejection());
        headers.clearContentHeaders();
        headers.setETag(null);
        headers.setCacheControl("no-store");
        headers.set(HttpHeaders.RETRY_AFTER, retryAfterSeconds);
        return rejected.isCallersFault() ? HttpStatus.TOO_MANY_REQUESTS : HttpStatus.SERVICE_UNAVAILABLE;
    }

    /** The RFC 9457 document for a status that {@link #begin} gave. */
    public static byte[] body(int status) {
        return (status == HttpStatus.TOO_MANY_REQUESTS.value() ? OVER_SHARE : BUSY).clone();
    }

    private static byte[] problem(HttpStatus status, String detail) {
        return ("{\"type\":\"about:blank\",\"title\":\"" + status.getReasonPhrase() + "\",\"status\":" + status.value()
                        + ",\"detail\":\"" + detail + " Try again later.\"}")
                .getBytes(UTF_8);
    }
}
