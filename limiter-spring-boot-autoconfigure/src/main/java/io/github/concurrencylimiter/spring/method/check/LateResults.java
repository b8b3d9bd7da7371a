package io.github.concurrencylimiter.spring.method.check;

import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.declaration.Declaration.Origin;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import io.github.concurrencylimiter.spring.method.invocation.ReturnTypes;
import io.github.concurrencylimiter.spring.method.invocation.WebResults;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;

/** Refuses a method whose permit comes back too soon: when its result has yet to do the work, or to end it. */
public final class LateResults {

    private static final String HTTP_ENTITY = "org.springframework.http.HttpEntity";

    /** By name, as the application may have none of their libraries. Subtypes count too. */
    private static final List<String> LATE_TYPES = List.of(
            "java.util.stream.BaseStream",
            "java.util.concurrent.Callable",
            "java.util.concurrent.Future",
            "kotlin.sequences.Sequence",
            // In an entity that is no plain ResponseEntity.
            "org.reactivestreams.Publisher",
            ReturnTypes.KOTLIN_FLOW);

    private LateResults() {}

    /** Checks a method that holds its permit until it returns. */
    public static void check(Declaration declaration, StartupMistakes mistakes) {
        ResolvableType returned = declaration.returnType();
        ResolvableType entity = supertypeNamed(returned, HTTP_ENTITY);
        ResolvableType result = entity == null ? returned : entity.getGeneric();
        if (isConnectionOfADataSource(declaration)) {
            mistakes.refuse(
                    declaration.where() + " is limited, but its permit would come back while the connection is in use.",
                    "Name the bean under concurrency-limiter.data-sources, which holds a permit until the connection is"
                            + " closed. Remove the annotation, or leave the method out of the pointcut.");
        } else if (returned.toClass() != Future.class
                && LATE_TYPES.stream().anyMatch(name -> supertypeNamed(result, name) != null)
                && !WebResults.holds(declaration, result.toClass())) {
            mistakes.refuseIfStrict(
                    declaration.where() + " returns " + Declaration.describe(returned)
                            + ", whose work goes on after the method has returned its permit, and so is not limited.",
                    (declaration.origin() == Origin.POINTCUT
                                    ? "Leave it out of the pointcut."
                                    : "Return the finished result, a CompletableFuture, a Mono or a Flux.")
                            + " Or limit the code that uses the result: its caller, or its route under"
                            + " concurrency-limiter.web.routes.");
        }
    }

    private static boolean isConnectionOfADataSource(Declaration declaration) {
        return declaration.method().getName().equals("getConnection")
                && supertypeNamed(ResolvableType.forClass(declaration.beanClass()), "javax.sql.DataSource") != null;
    }

    /** Spring turns such a flow into a publisher, which does not tell when a cancelled flow has ended. */
    public static void checkSuspendingFlow(Declaration declaration, StartupMistakes mistakes) {
        if (KotlinDetector.isSuspendingFunction(declaration.method())
                && declaration.returnType().toClass().getName().equals(ReturnTypes.KOTLIN_FLOW)) {
            mistakes.refuseIfStrict(
                    declaration.where() + " suspends and returns a Flow, so a flow that is cancelled returns its permit"
                            + " before it has ended.",
                    "Remove suspend, and move the suspending calls into flow { }.");
        }
    }

    private static @Nullable ResolvableType supertypeNamed(ResolvableType type, String name) {
        Class<?> raw = type.toClass();
        return new Hierarchy(raw)
                .types().stream()
                        .filter(supertype -> supertype.getName().equals(name))
                        .findFirst()
                        .map(type::as)
                        .orElse(null);
    }
}
