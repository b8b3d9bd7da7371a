package io.github.concurrencylimiter.spring.method.check;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.method.check.bytecode.BeanCode;
import io.github.concurrencylimiter.spring.method.check.bytecode.Bytecode;
import io.github.concurrencylimiter.spring.method.check.bytecode.Bytecode.Call;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.declaration.Declaration.Origin;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import io.github.concurrencylimiter.spring.method.fallback.Fallback;
import io.github.concurrencylimiter.spring.method.invocation.Limit;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.ReflectionUtils;

/**
 * Finds where a bean calls one of its own limited methods, which goes round the proxy and so round the limit.
 *
 * <p>From each way into the bean it follows the calls that are given {@code this}: through helpers, lambdas and inner
 * classes. A wrong finding is worse than none, so it says nothing where the call may well hold the limiter already, or
 * where the receiver may be something else.
 */
public final class SelfCalls {

    private static final Set<String> LIMITER_TYPES =
            Set.of(Type.getInternalName(Limiter.class), Type.getInternalName(ConcurrencyLimiter.class));
    private static final Pattern TAKES_A_PERMIT = Pattern.compile("(call|run|acquire|tryAcquire)(Async)?\\(.*");
    private static final String POST_CONSTRUCT = "jakarta.annotation.PostConstruct";
    private static final Set<String> CALLED_BY_THE_CONTAINER =
            Set.of(POST_CONSTRUCT, Scheduled.class.getName(), EventListener.class.getName());
    private static final Set<Integer> THIS = Set.of(0);

    /**
     * How some code was reached.
     *
     * @param place the nearest method that the user wrote
     * @param held the limiter of the way in
     * @param starting whether the bean is still being made, when it has neither a proxy nor callers
     */
    private record Path(String place, @Nullable ConcurrencyLimiter held, boolean starting) {

        Path in(Method method) {
            boolean generated = method.isSynthetic() || method.getName().contains("$lambda");
            return generated ? this : new Path(Declaration.describe(method), held, starting);
        }

        Path later() {
            return new Path(place, held, false);
        }
    }

    /** @param self the sources of arguments that are the bean */
    private record Visit(String owner, String signature, Set<Integer> self, Path path) {}

    private final Hierarchy hierarchy;
    private final BeanCode code;
    private final Function<Declaration, Limit> limits;
    private final StartupMistakes mistakes;
    private final Map<Method, Declaration> declarations = new HashMap<>();
    private final Set<Method> fallbacks = new HashSet<>();
    private final Set<Visit> visited = new HashSet<>();

    /** Of several declarations for one method, the first applies. */
    public SelfCalls(
            Class<?> beanClass, List<Declaration> all, Function<Declaration, Limit> limits, StartupMistakes mistakes) {
        this.hierarchy = new Hierarchy(beanClass);
        this.code = new BeanCode(hierarchy);
        this.limits = limits;
        this.mistakes = mistakes;
        for (Declaration declaration : all) {
            declarations.putIfAbsent(hierarchy.implementationOf(declaration.method()), declaration);
            Fallback fallback = limits.apply(declaration).fallback();
            if (fallback != null) {
                fallbacks.add(fallback.method());
            }
        }
    }

    public void check() {
        for (Class<?> type : hierarchy.types()) {
            Path path = new Path("The constructor of " + type.getSimpleName(), null, true);
            follow(code.callsOfConstructors(type), THIS, path);
        }
        List<Method> methods =
                hierarchy.methods().stream().filter(this::runsOnTheBean).toList();
        methods.stream().filter(this::isSurelyAWayIn).forEach(this::enter);

        // One that is visible to other classes is a way in too, unless the bean has a use for it itself.
        Set<String> helpers = new HashSet<>(code.calledSignatures());
        visited.forEach(visit -> helpers.add(visit.signature()));
        methods.stream()
                .filter(method -> !Modifier.isPrivate(method.getModifiers()))
                .filter(method -> !helpers.contains(Bytecode.signatureOf(method)))
                .forEach(this::enter);
    }

    /** A final method that is called from outside runs on the proxy, and so its calls go through that. */
    private boolean runsOnTheBean(Method method) {
        int modifiers = method.getModifiers();
        return !Modifier.isStatic(modifiers)
                && !ReflectionUtils.isObjectMethod(method)
                && (!Modifier.isFinal(modifiers) || Modifier.isPrivate(modifiers) || fallbacks.contains(method))
                && hierarchy.writtenFormOf(method).equals(method);
    }

    private boolean isSurelyAWayIn(Method method) {
        return Modifier.isPublic(method.getModifiers())
                || fallbacks.contains(method)
                || declarationOf(method) != null
                || Stream.of(method.getAnnotations()).anyMatch(SelfCalls::makesAContainerCall);
    }

    private static boolean makesAContainerCall(Annotation annotation) {
        return CALLED_BY_THE_CONTAINER.contains(annotation.annotationType().getName());
    }

    private void enter(Method method) {
        Declaration declaration = declarationOf(method);
        ConcurrencyLimiter held = declaration == null ? null : limiterOf(declaration);
        visit(method, THIS, new Path(Declaration.describe(method), held, isInitializer(method)));
    }

    private boolean isInitializer(Method method) {
        return MergedAnnotations.from(method).isPresent(POST_CONSTRUCT)
                || (InitializingBean.class.isAssignableFrom(hierarchy.beanClass())
                        && method.getName().equals("afterPropertiesSet"));
    }

    private void visit(Method method, Set<Integer> self, Path path) {
        visit(new Visit(Type.getInternalName(method.getDeclaringClass()), Bytecode.signatureOf(method), self, path));
    }

    private void visit(Visit visit) {
        if (visited.add(visit)) {
            follow(
                    code.methodsOf(visit.owner()).getOrDefault(visit.signature(), List.of()),
                    visit.self(),
                    visit.path());
        }
    }

    private void follow(List<Call> calls, Set<Integer> self, Path path) {
        if (calls.stream().anyMatch(SelfCalls::takesAPermit)) {
            return;
        }
        for (Call call : calls) {
            Set<Integer> passed = IntStream.range(0, call.sources().size())
                    .filter(slot -> self.contains(call.sources().get(slot)))
                    .boxed()
                    .collect(Collectors.toSet());
            if (call.virtual() ? passed.contains(0) : !passed.isEmpty()) {
                follow(call, passed, call.deferred() ? path.later() : path);
            }
        }
    }

    /** Which limiter it is cannot be read from the code, so it may be the right one. */
    private static boolean takesAPermit(Call call) {
        return LIMITER_TYPES.contains(call.owner())
                && TAKES_A_PERMIT.matcher(call.signature()).matches();
    }

    private void follow(Call call, Set<Integer> passed, Path path) {
        if (code.isNested(call.owner())) {
            followIntoNestedClass(call, passed, path);
            return;
        }
        Method method = code.resolve(call);
        if (method == null) {
            return;
        }
        Declaration declaration = passed.contains(0) ? declarationOf(method) : null;
        if (declaration != null
                && escapes(declaration, path)
                && (call.virtual() || isDeclaredBy(method, declaration))) {
            refuse(path, declaration);
        } else {
            visit(method, passed, path.in(method));
        }
    }

    private boolean escapes(Declaration called, Path path) {
        return !path.starting() && !limiterOf(called).equals(path.held());
    }

    /** A call to {@code super} may run a method of which only an override is limited. */
    private static boolean isDeclaredBy(Method method, Declaration declaration) {
        return method.equals(declaration.method()) || method.equals(declaration.declared());
    }

    /** Any method of an inner class's instance may be called once it is made. */
    private void followIntoNestedClass(Call call, Set<Integer> passed, Path path) {
        if (!call.signature().startsWith("<init>")) {
            visit(new Visit(call.owner(), call.signature(), passed, path));
            return;
        }
        for (String signature : code.methodsOf(call.owner()).keySet()) {
            visit(new Visit(call.owner(), signature, Set.of(Bytecode.ENCLOSING), path.later()));
        }
    }

    private @Nullable Declaration declarationOf(Method method) {
        return declarations.get(hierarchy.implementationOf(method));
    }

    private ConcurrencyLimiter limiterOf(Declaration declaration) {
        return limits.apply(declaration).limiter();
    }

    private void refuse(Path path, Declaration called) {
        String limiter = limiterOf(called).name();
        mistakes.refuseIfStrict(
                path.place() + " calls " + called.where() + " on the same bean. That call goes round the proxy,"
                        + " so the limiter '" + limiter + "' does not limit it.",
                called.origin() == Origin.POINTCUT
                        ? "Make the pointcut select the calling method too."
                        : "Move the limited method to another bean, or inject LimiterRegistry and make the call"
                                + " inside get(\"" + limiter + "\").call(...).");
    }
}
