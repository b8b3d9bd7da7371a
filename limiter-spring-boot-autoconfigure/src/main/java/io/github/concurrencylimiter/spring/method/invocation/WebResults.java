package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.diagnostics.OptionalClass;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import io.github.concurrencylimiter.spring.web.servlet.RequestPermits;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.http.HttpEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/**
 * Keeps a method's permit for an answer that is written after the method has given it. A servlet request takes the permit
 * over until its response is complete. A reactive body, on either stack, takes it over itself.
 */
public final class WebResults {

    private enum Kind {
        PLAIN,
        ENTITY,
        SERVLET_ANSWER,
        /** A servlet answer only if it comes from a request's handler. */
        HANDLER_ANSWER,
        REACTIVE_RESPONSE
    }

    private static final String WEB = "org.springframework.web.";

    /** By name, as the application may have none of their libraries. Subtypes count too. */
    private static final Map<String, Kind> KINDS = Map.of(
            "org.springframework.http.HttpEntity",
            Kind.ENTITY,
            WEB + "context.request.async.DeferredResult",
            Kind.SERVLET_ANSWER,
            WEB + "context.request.async.WebAsyncTask",
            Kind.SERVLET_ANSWER,
            WEB + "servlet.mvc.method.annotation.ResponseBodyEmitter",
            Kind.SERVLET_ANSWER,
            WEB + "servlet.mvc.method.annotation.StreamingResponseBody",
            Kind.SERVLET_ANSWER,
            WEB + "servlet.function.ServerResponse",
            Kind.SERVLET_ANSWER,
            "java.util.concurrent.Callable",
            Kind.HANDLER_ANSWER,
            "org.springframework.core.io.InputStreamResource",
            Kind.HANDLER_ANSWER,
            WEB + "reactive.function.server.ServerResponse",
            Kind.REACTIVE_RESPONSE);

    private static final boolean HAS_WEB = OptionalClass.REQUEST_HOLDER.isPresent(WebResults.class.getClassLoader());
    private static final boolean HAS_REACTOR = OptionalClass.REACTOR.isPresent(WebResults.class.getClassLoader());

    private final Map<Class<?>, Kind> kinds = new ConcurrentHashMap<>();
    private final ConcurrencyLimiter limiter;
    private final boolean isHandler;
    private final boolean isAsync;

    private WebResults(ConcurrencyLimiter limiter, boolean isHandler, boolean isAsync) {
        this.limiter = limiter;
        this.isHandler = isHandler;
        this.isAsync = isAsync;
    }

    /** Null if the method's type shows that it gives no late answer. */
    public static @Nullable WebResults of(Declaration declaration, ConcurrencyLimiter limiter) {
        ResolvableType returned = declaration.returnType();
        boolean givesOneLater = CompletionStage.class.isAssignableFrom(returned.toClass())
                || returned.toClass().getName().equals("reactor.core.publisher.Mono");
        Class<?> answer = (givesOneLater ? returned.getGeneric() : returned).toClass();
        boolean isHandler = isHandler(declaration);
        if (!HAS_WEB || (answer == Object.class ? !isHandler : classify(answer) == Kind.PLAIN)) {
            return null;
        }
        return new WebResults(
                limiter, isHandler, givesOneLater || KotlinDetector.isSuspendingFunction(declaration.method()));
    }

    /** Whether the method's result, or the body of its entity, keeps the permit although it is of this lazy type. */
    public static boolean holds(Declaration declaration, Class<?> lazy) {
        boolean inResponse =
                declaration.returnType().toClass().getName().equals("org.springframework.http.ResponseEntity");
        return (inResponse
                        && HAS_REACTOR
                        && ReactiveAdapterRegistry.getSharedInstance().getAdapter(lazy) != null)
                || (isHandler(declaration) && classify(lazy) == Kind.HANDLER_ANSWER);
    }

    /** What to pass on in place of the method's result. To be called as the method returns, inside its call. */
    @Nullable
    Object hold(@Nullable Object result) {
        if (result == null) {
            return null;
        }
        CallScope scope = CallScope.current();
        RequestAttributes attributes = RequestContextHolder.getRequestAttributes();
        RequestPermits request = attributes == null ? null : RequestPermits.of(attributes);
        if (isAsync && result instanceof CompletionStage<?> stage) {
            return stage.thenApply(answer -> answer == null ? null : holdLater(answer, scope, request));
        }
        return isAsync && HAS_REACTOR
                ? HeldBody.mapValue(result, answer -> holdLater(answer, scope, request))
                : hold(result, scope, request);
    }

    private Object hold(Object answer, CallScope scope, @Nullable RequestPermits request) {
        Object body = answer instanceof HttpEntity<?> entity ? entity.getBody() : answer;
        if (body == null) {
            return answer;
        }
        Kind kind = kinds.computeIfAbsent(body.getClass(), WebResults::classify);
        if (kind == Kind.REACTIVE_RESPONSE) {
            return HeldBody.inResponse(answer, limiter, scope);
        }
        if (request != null && (kind == Kind.SERVLET_ANSWER || (kind == Kind.HANDLER_ANSWER && isHandler))) {
            CallScope.Entry retained = scope.retain(limiter);
            request.whenOver(served -> retained.close());
            request.continueIn(scope);
            return answer;
        }
        // A subclass could not be copied.
        ReactiveAdapter adapter = HAS_REACTOR && answer.getClass() == ResponseEntity.class
                ? ReactiveAdapterRegistry.getSharedInstance().getAdapter(null, body)
                : null;
        if (adapter == null) {
            return answer;
        }
        ResponseEntity<?> response = (ResponseEntity<?>) answer;
        return ResponseEntity.status(response.getStatusCode())
                .headers(response.getHeaders())
                .body(HeldBody.of(body, adapter, limiter, scope));
    }

    private Object holdLater(Object answer, CallScope scope, @Nullable RequestPermits request) {
        try {
            return hold(answer, scope, request);
        } catch (IllegalStateException left) {
            // The subscriber or the client has just left, so nobody will write the answer.
            return answer;
        }
    }

    private static boolean isHandler(Declaration declaration) {
        MergedAnnotations annotations = MergedAnnotations.from(declaration.method(), SearchStrategy.TYPE_HIERARCHY);
        return annotations.isPresent(WEB + "bind.annotation.RequestMapping")
                || annotations.isPresent(WEB + "service.annotation.HttpExchange");
    }

    private static Kind classify(Class<?> type) {
        return new Hierarchy(type)
                .types().stream()
                        .map(supertype -> KINDS.get(supertype.getName()))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(Kind.PLAIN);
    }
}
