package io.github.concurrencylimiter.spring.web.servlet;

import io.github.concurrencylimiter.CallScope;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncUtils;

/**
 * The permits of one servlet request: its route's, and that of a limited method whose answer is written late.
 *
 * <p>They come back when {@link #atWork} falls to zero, from which it never rises. It counts the response, until that is
 * complete, and each {@code Callable} or {@code StreamingResponseBody} that runs, which a timeout does not stop.
 */
public final class RequestPermits implements AsyncListener, CallableProcessingInterceptor {

    private static final String ATTRIBUTE = RequestPermits.class.getName();

    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final AtomicInteger atWork = new AtomicInteger(1);
    private final AtomicBoolean responseEnded = new AtomicBoolean();
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private final Map<Thread, CallScope.Entry> tasks = new ConcurrentHashMap<>();
    private volatile boolean served;
    private volatile @Nullable CallScope scope;

    /** The rest of a filter chain. */
    interface Dispatch {
        void run(RequestPermits permits) throws IOException, ServletException;
    }

    private RequestPermits(HttpServletRequest request, HttpServletResponse response) {
        this.request = request;
        this.response = response;
    }

    /** Null if the request is over, or has passed none of our filters. */
    public static @Nullable RequestPermits of(RequestAttributes request) {
        try {
            return (RequestPermits) request.getAttribute(ATTRIBUTE, RequestAttributes.SCOPE_REQUEST);
        } catch (IllegalStateException over) {
            return null;
        }
    }

    /** Runs a dispatch in the request's scope. The first one of a request also watches for the end of its response. */
    static void during(HttpServletRequest request, HttpServletResponse response, Dispatch dispatch)
            throws IOException, ServletException {
        if (request.getAttribute(ATTRIBUTE) instanceof RequestPermits permits) {
            CallScope scope = permits.scope;
            try (CallScope.Entry entry = scope == null ? null : scope.enter()) {
                dispatch.run(permits);
            }
            return;
        }
        RequestPermits permits = new RequestPermits(request, response);
        request.setAttribute(ATTRIBUTE, permits);
        try {
            dispatch.run(permits);
            // Until the dispatch is over, the container cannot end the request.
            if (request.isAsyncStarted()) {
                request.getAsyncContext().addListener(permits);
            } else {
                permits.endByStatus();
            }
        } catch (Throwable failure) {
            permits.endResponse(false);
            throw failure;
        }
    }

    /** Lets the request's later work, on whatever thread, run in this scope. */
    public void continueIn(CallScope inner) {
        if (over.isDone()) {
            // The server may have given the request's object to another.
            return;
        }
        CallScope outer = scope;
        scope = outer == null ? inner : outer.plus(inner);
        WebAsyncUtils.getAsyncManager(request).registerCallableInterceptor(ATTRIBUTE, this);
    }

    /** Calls this when the request's work is over, or now if it is, with whether the client was served. */
    @SuppressWarnings("FutureReturnValueIgnored") // Giving a permit back does not fail.
    public void whenOver(Consumer<Boolean> release) {
        over.thenAccept(release);
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
        CallScope current = scope;
        if (current == null || atWork.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            throw new IllegalStateException("The response ended before its task began");
        }
        CallScope.Entry begun = CallScope.beginTask();
        CallScope.Entry entered = current.enter();
        tasks.put(Thread.currentThread(), () -> {
            entered.close();
            begun.close();
        });
    }

    @Override
    public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
        try (CallScope.Entry entry = tasks.remove(Thread.currentThread())) {
            endPart();
        }
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        // A new async cycle forgets the listeners of the last.
        event.getAsyncContext().addListener(this);
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        // The application may still answer, and completion follows either way.
    }

    @Override
    public void onError(AsyncEvent event) {
        endResponse(false);
    }

    @Override
    public void onComplete(AsyncEvent event) {
        endByStatus();
    }

    private void endByStatus() {
        // A quick error says nothing of how fast the service is.
        endResponse(response.getStatus() < HttpServletResponse.SC_BAD_REQUEST);
    }

    /** A container may report the end more than once. */
    private void endResponse(boolean served) {
        if (responseEnded.compareAndSet(false, true)) {
            this.served = served;
            endPart();
        }
    }

    private void endPart() {
        if (atWork.decrementAndGet() == 0) {
            over.complete(served);
        }
    }
}
