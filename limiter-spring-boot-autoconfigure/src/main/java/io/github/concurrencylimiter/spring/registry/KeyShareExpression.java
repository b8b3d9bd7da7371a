package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.spring.expression.CheckedExpression;
import io.github.concurrencylimiter.spring.expression.Variables;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.convert.support.DefaultConversionService;

/** The setting {@code key-share}: a SpEL expression that gives the share of {@code #key}, and may call beans. */
final class KeyShareExpression implements Function<Object, @Nullable Integer> {

    private static final Variables KEY =
            new Variables(Map.of("key", 0), List.of(Object.class), "The only parameter is #key.");

    private final CheckedExpression expression;

    KeyShareExpression(String setting, String text, BeanFactory beans) {
        expression = new CheckedExpression(
                setting + " (" + SettingText.quote(text) + ")",
                text,
                "\"@plans.shareOf(#key)\", in quotes",
                KEY,
                beans);
    }

    @Override
    public @Nullable Integer apply(Object key) {
        return DefaultConversionService.getSharedInstance()
                .convert(expression.evaluate(new Object[] {key}), Integer.class);
    }
}
