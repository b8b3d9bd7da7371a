package io.github.concurrencylimiter.spring.method.fallback;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the fallback of one limited method, or says which signatures would fit. */
public final class FallbackSearch {

    /** In order of preference. */
    private static final List<Class<?>> CAUSE_TYPES = List.of(
            Rejection.class,
            CallRejectedException.class,
            RejectedExecutionException.class,
            RuntimeException.class,
            Exception.class,
            Throwable.class,
            Serializable.class,
            Object.class);

    private final Declaration declaration;
    private final Hierarchy hierarchy;

    public FallbackSearch(Declaration declaration) {
        this.declaration = declaration;
        this.hierarchy = new Hierarchy(declaration.beanClass());
    }

    /** The methods of the fallback's name, nearest first. */
    public List<Method> candidates() {
        return hierarchy.methods().stream()
                .filter(method -> Declaration.isNamed(method, declaration.fallback()))
                .map(hierarchy::writtenFormOf)
                .filter(method -> !method.equals(declaration.method()))
                .distinct()
                .toList();
    }

    /** Exact parameters come first in any shape, then wider ones, and varargs last. */
    FallbackMatch find() {
        List<Method> candidates = candidates();
        return shapes(candidates, false)
                .flatMap(List::stream)
                .filter(match -> match.isExact() && Declaration.isPlainlyNamed(match.method(), declaration.fallback()))
                .findFirst()
                .or(() -> mostSpecific(shapes(candidates, false)))
                .or(() -> mostSpecific(shapes(candidates, true)))
                .orElseThrow(() -> noneFits(candidates));
    }

    /** For each list of arguments, in order of preference, a match with every candidate. */
    private Stream<List<FallbackMatch>> shapes(List<Method> candidates, boolean spread) {
        List<@Nullable Class<?>> causes = new ArrayList<>(CAUSE_TYPES);
        causes.add(null);
        return Stream.of(FallbackMatch.arityOf(declaration.method()), 0)
                .flatMap(copied -> causes.stream()
                        .map(cause -> candidates.stream()
                                .map(method -> new FallbackMatch(declaration, method, copied, cause, spread))
                                .toList()));
    }

    private Optional<FallbackMatch> mostSpecific(Stream<List<FallbackMatch>> shapes) {
        return shapes.map(shape ->
                        shape.stream().filter(FallbackMatch::isApplicable).toList())
                .filter(applicable -> !applicable.isEmpty())
                .findFirst()
                .map(applicable -> applicable.stream()
                        .filter(match -> applicable.stream().allMatch(match::isAsSpecificAs))
                        .findFirst()
                        .orElseThrow(() -> ambiguous(applicable)));
    }

    private LimiterSetupException ambiguous(List<FallbackMatch> applicable) {
        return new LimiterSetupException(
                subject() + "which is ambiguous: "
                        + describe(applicable.stream().map(FallbackMatch::method)) + ".",
                "Rename all but one, or write one with the method's own parameter types.");
    }

    private String subject() {
        return declaration.where() + " names the fallback '" + declaration.fallback() + "', ";
    }

    private static String describe(Stream<Method> methods) {
        return methods.map(Declaration::describe).sorted().collect(Collectors.joining(", "));
    }

    private LimiterSetupException noneFits(List<Method> candidates) {
        String signatures = "one of these methods, of any visibility:" + signaturesThatFit()
                + "\nCallRejectedException, or a supertype of it, may stand for Rejection."
                + declaration.hintForFallbacks();
        if (!candidates.isEmpty()) {
            return new LimiterSetupException(
                    subject() + "whose parameters do not fit: " + describe(candidates.stream()) + ".",
                    "Write " + signatures);
        }
        List<String> others = hierarchy.methods().stream()
                .map(Method::getName)
                .filter(name -> !name.equals(declaration.method().getName()))
                .toList();
        return new LimiterSetupException(
                subject() + "which does not exist.",
                LimiterNames.nearest(declaration.fallback(), others)
                                .map(nearest -> "Did you mean '" + nearest + "'? Otherwise write ")
                                .orElse("Write ")
                        + signatures);
    }

    private String signaturesThatFit() {
        String same = IntStream.range(0, FallbackMatch.arityOf(declaration.method()))
                .mapToObj(index -> declaration.parameterType(index).toClass().getSimpleName())
                .collect(Collectors.joining(", "));
        String start = "\n    " + Declaration.describe(declaration.returnType()) + " " + declaration.fallback() + "(";
        return Stream.of(same.isEmpty() ? "Rejection" : same + ", Rejection", same, "Rejection", "")
                .distinct()
                .map(list -> start + list + ")")
                .collect(Collectors.joining());
    }
}
